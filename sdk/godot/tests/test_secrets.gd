extends "support/test_case.gd"

var _directory := DirAccess.create_temp("marchland")
var _path := _directory.get_current_dir().path_join("secrets")


func test_a_secret_serves_every_port_and_scheme_of_one_host() -> void:
	for url: String in ["ws://game.test/ws", "tls://GAME.test:7777", "ws://other.test/ws"]:
		client.join(url, {name = "Ada"})
		client.leave()
	expect_equal(store.secrets.keys(), ["game.test/ada", "other.test/ada"])
	expect(store.secrets["game.test/ada"] != store.secrets["other.test/ada"])


func test_each_character_of_a_guest_gets_an_entry_unless_it_has_one() -> void:
	store.secrets["game.test/old"] = "of another world"
	join()
	deliver(_account_with(["Ada", "Alt", "Old"]))
	var expected := {
		"game.test/ada": client.secret, "game.test/alt": client.secret, "game.test/old": "of another world"
	}
	expect_equal(store.secrets, expected)


func test_a_secret_that_came_as_an_option_is_not_stored() -> void:
	join({name = "Ada", secret = "given"})
	deliver(_account_with(["Ada", "Alt"]))
	expect_equal(store.secrets, {})


func test_a_guest_that_gets_a_password_keeps_its_entry() -> void:
	join()
	var before := store.secrets.duplicate()
	deliver(_account_with(["Ada", "Alt"], {kind = Protocol.Account.Kind.PASSWORD, secret = "issued"}))
	expect_equal([store.secrets, client.secret], [before, "issued"])


func test_a_store_that_fails_stops_the_join_before_it_connects() -> void:
	store.can_read = false
	expect_equal(start(client.join.bind(URL, {name = "Ada"})).outcome, "secret_store_failed")
	store.can_read = true
	store.can_write = false
	expect_equal(start(client.join.bind(URL, {name = "Ada"})).outcome, "secret_store_failed")
	expect_equal([store.secrets, server.connections.size(), client.state], [{}, 0, MarchlandClient.State.DISCONNECTED])


func test_a_store_that_fails_later_leaves_the_session_alone() -> void:
	join()
	store.can_read = false
	deliver(_account_with(["Alt"]))
	store.can_read = true
	store.can_write = false
	expect_error("game.test/alt", deliver.bind(_account_with(["Alt"])))
	expect_equal([store.secrets.size(), client.state], [1, MarchlandClient.State.PLAYING])


func test_files_outlast_the_store_that_wrote_them_and_are_never_replaced() -> void:
	expect_equal(MarchlandSecretStore.new(_path).write("a/../ада", "first"), OK)
	var files := MarchlandSecretStore.new(_path)
	expect_equal(files.write("a/../ада", "second"), ERR_ALREADY_EXISTS)
	expect_equal([files.read("a/../ада"), files.read("other")], ["first", ""])
	expect_equal(DirAccess.get_files_at(_path).size(), 1)


func test_a_damaged_file_is_not_overwritten() -> void:
	client.secret_store = MarchlandSecretStore.new(_path)
	client.secret_store.write("game.test/ada", "first")
	var file_path := _path.path_join(DirAccess.get_files_at(_path)[0])
	FileAccess.open(file_path, FileAccess.WRITE).close()
	expect_equal(start(client.join.bind(URL, {name = "Ada"})).outcome, "secret_store_failed")
	expect_equal(FileAccess.get_file_as_string(file_path), "")


func _account_with(names: Array[String], fields := {}) -> Protocol.ServerFrame:
	var account := Frames.account(fields)
	for name in names:
		account.characters.append(Frames.fill(Protocol.Character.new(), {name = name}))
	return Frames.notices([{account = account}])
