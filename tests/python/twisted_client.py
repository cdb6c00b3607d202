"""Zelands clients on Twisted's own AMP, which checks every box. A test drives them, so there is no reactor."""

import socket
from types import SimpleNamespace

from twisted.internet.testing import StringTransport
from twisted.protocols import amp

PATIENCE_S = 60


def command(name, response=(), **arguments):
    def typed(fields):
        return [(key.encode(), kind()) for key, kind in dict(fields).items()]

    return type(name, (amp.Command,), {"arguments": typed(arguments), "response": typed(response)})


def commands(*all_of_them):
    return {it.commandName.decode(): it for it in all_of_them}


Number, Text, Real = amp.Integer, amp.Unicode, amp.Float
ACTIONS = ["PrimaryAction", "SecondaryAction", "TertiaryAction"]
REQUESTS = commands(
    command("PlayerConnected", {"client_id": Text}, client_id=Text),
    command("PlayerDisconnected"),
    command("PlayerMoved", x=Number, y=Number, status=Text),
    command("PlayerItemEquipped", item_id=Number, slot=Number),
    command("PlayerItemCollected", item_id=Number),
    command("PlayerItemDropped", item_id=Number),
    command("PlayerDanced"),
    *(command(f"Player{action}") for action in ACTIONS),
)
# Both spellings of each key, so that Twisted insists on both.
WHO = {"uid": Number, "entity_id": Number}
WHERE = {"x": Number, "y": Number, "orientation": Text}
DOCUMENTED = commands(
    command("PlayerSpawn", uid=Number, status=Text, **WHERE),
    command("ShowMessage", message=Text, type=Text),
    command("EntitySpawned", entity=Text, **WHO, **WHERE),
    command("EntityMoved", **WHO, **WHERE),
    command("EntityRemoved", **WHO),
    command("EntityDied", killer_id=Number, item_id=Number, **WHO),
    command("EntityDamaged", **WHO),
    command("EntityItemEquipped", item_id=Number, slot=Number, **WHO),
    *(command(f"Entity{action}", **WHO) for action in ACTIONS),
)
# It has no responder for ShowMessage, which Twisted forgives only if that asks for an answer.
STOCK = commands(
    command("PlayerCreated", player_id=Number),
    command("PlayerSpawn", **WHERE),
    command("EntityCreated", entity_id=Number, data=Text),
    command("EntityMoving", entity_id=Number, x=Real, y=Real),
)


class Client(amp.AMP):
    def __init__(self, address, understood):
        super().__init__()
        host, port = address.split(":")
        self.socket, self.understood = socket.create_connection((host, int(port)), PATIENCE_S), understood
        self.commands, self.answers, self.unread = [], [], 0
        self.makeConnection(StringTransport())

    def locateResponder(self, name):
        if (known := self.understood.get(name.decode())) is None:
            return None

        def note(**arguments):
            self.commands.append(SimpleNamespace(name=name.decode(), **arguments))
            return {}

        return self._wrapWithSerialization(note, known)

    def _answerReceived(self, box):
        self.answers.append(box)
        if box[b"_answer"] in self._outstandingRequests:
            super()._answerReceived(box)

    def pump(self):
        self.socket.sendall(self.transport.value())
        self.transport.clear()
        data = self.socket.recv(65536)
        assert data, "the server closed the connection"
        self.dataReceived(data)
        assert not self.transport.disconnecting, "Twisted dropped the connection"

    def ask(self, name, **arguments):
        """Returns the answer, or the failure."""
        outcome = []
        self.callRemote(REQUESTS[name], **arguments).addBoth(outcome.append)
        while not outcome:
            self.pump()
        return outcome[0]

    def do(self, name, **arguments):
        """Asks for something, and forgets what came before."""
        self.unread = len(self.commands)
        assert self.ask(name, **arguments) == {}

    def told(self, name, containing="", **values):
        """Waits for such a command, since the last `do`."""
        while True:
            for it in self.commands[self.unread :]:
                if it.name == name and values.items() <= vars(it).items() and containing in vars(it).get("message", ""):
                    return it
            self.pump()
