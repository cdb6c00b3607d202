"""The standard modules that move items between players, played by two browsers in the demo's village."""

import re
import shutil

from playing import Player
from playwright.sync_api import expect
from test_game import press

INNKEEPER = (151, 141)
BANKER = (137, 137)
COURIER = (131, 139)
AUCTIONEER = (159, 145)


def talk(player, npc, title):
    """Clicks the NPC at a point from beside it, and returns the window that opens."""
    x, z = npc
    player.teleport(x, z + 2)
    player.click_entity(x, z)
    return player.window(title)


def press_beside(window, text, label):
    """Presses a button in the innermost row that also shows the text."""
    button = window.page.get_by_role("button", name=label, exact=True)
    press(window.locator("div", has_text=text, has=button).last, label)


def fill(window, values):
    """Types into inputs, each named by the start of its label."""
    for label, text in values.items():
        window.get_by_label(re.compile(f"^{label}")).fill(text)


def expect_bag(player, **counts):
    for item, count in counts.items():
        stacks = f"link.bag.stacks.filter((stack) => stack.item === '{item}')"
        player.wait_until(f"{stacks}.reduce((sum, stack) => sum + Number(stack.count), 0) === {count}")


def claim_gift(player):
    gift = talk(player, INNKEEPER, "Daily reward")
    press(gift, "Claim")
    expect_bag(player, coin=30, potion=3)
    press(gift, "Close")


def use_the_bank(ada):
    bank = talk(ada, BANKER, "Bank")
    fill(bank, {"How many": "2"})
    press_beside(bank, "Healing Potion ×3", "Deposit")
    expect(bank).to_contain_text("1 of 8 slots are in use.")
    expect_bag(ada, potion=1)

    fill(bank, {"How many": ""})
    press(bank, "Withdraw")
    expect(bank).to_contain_text("0 of 8 slots are in use.")
    expect_bag(ada, potion=3)
    press(bank, "Close")


def send_a_parcel(ada, bob):
    mail = talk(ada, COURIER, "Mail")
    press(mail, "Write a letter")
    fill(mail, {"To": "Bob", "Subject": "Supplies", "Message": "For the road.", "Money": "4", "How many": "1"})
    press_beside(mail, "Healing Potion ×3", "Attach")
    expect(mail.get_by_role("button", name="Remove")).to_be_visible()
    press(mail, "Send for 1 Coin")
    expect_bag(ada, coin=25, potion=2)
    press(mail, "Close")
    expect(bob.log).to_contain_text("A letter from Ada has arrived.")

    inbox = talk(bob, COURIER, "Mail")
    press_beside(inbox, "Supplies", "Read (new)")
    expect(inbox).to_contain_text("For the road.")
    press(inbox, "Take attachments")
    expect_bag(bob, coin=34, potion=4)
    press(inbox, "Close")


def found_a_guild(ada, bob):
    ada.say("/guild")
    guild = ada.window("Guild")
    fill(guild, {"Name of a new guild": "Otters"})
    press(guild, "Found a guild for 10 Coin")
    expect_bag(ada, coin=15)
    guild = ada.window("Otters")
    fill(guild, {"Player": "Bob"})
    press(guild, "Invite")
    expect(bob.log).to_contain_text("You are invited to join Otters. Say /guild to answer.")
    bob.say("/guild")
    press(bob.window("Guild"), "Accept")
    expect(ada.log).to_contain_text("Bob has joined the guild.")


def chat_in_the_guild(ada, bob):
    bob.say("/g Thanks for the potion")
    expect(ada.log).to_contain_text("Bob: Thanks for the potion")
    ada.page.get_by_label("Channel").select_option("guilds/otters")
    ada.page.keyboard.insert_text("Welcome")
    ada.press("Enter")
    expect(bob.log).to_contain_text("Ada: Welcome")


def share_the_guild_bank(ada, bob):
    press(bob.window("Otters"), "Guild bank")
    bank = bob.window("Guild bank")
    fill(bank, {"Amount": "1"})
    press_beside(bank, "Healing Potion ×4", "Deposit")
    expect_bag(bob, potion=3)
    press(bank, "Close")
    press(bob.window("Otters"), "Close")

    press(ada.window("Otters"), "Guild bank")
    bank = ada.window("Guild bank")
    press_beside(bank, "Healing Potion", "Withdraw")
    expect_bag(ada, potion=3)
    press(bank, "Close")
    press(ada.window("Otters"), "Close")


def hold_an_auction(ada, bob):
    selling = talk(ada, AUCTIONEER, "Auction house")
    press(selling, "Sell")
    expect(selling.get_by_role("button", name="● Sell")).to_be_enabled()
    fill(selling, {"How many": "2", "Starting price": "5", "Buyout price": "20"})
    press_beside(selling, "Healing Potion ×3", "List")
    expect_bag(ada, coin=14, potion=1)

    buying = talk(bob, AUCTIONEER, "Auction house")
    fill(buying, {"Item": "sword"})
    press(buying, "Search")
    expect(buying).to_contain_text("There are no auctions here.")
    fill(buying, {"Item": "healing"})
    press(buying, "Search")
    expect(buying).to_contain_text("Healing Potion ×2")
    fill(buying, {"Your bid": "6"})
    press(buying, "Bid at least 5 Coin")
    expect_bag(bob, coin=28)
    press(buying, "Buy for 20 Coin")
    expect_bag(bob, coin=8)
    expect(ada.log).to_contain_text("Auction 1 has sold. Collect 19 Coin.")

    for window in selling, buying:
        press(window, "Claims")
        press(window, "Collect all")
    expect_bag(ada, coin=33, potion=1)
    # The buyout also returns Bob's own bid.
    expect_bag(bob, coin=14, potion=5)


# The steps are one test, so that the server and the two pages start only once.
def test_two_newcomers_use_the_bank_the_mail_a_guild_and_the_auction_house(server, join):
    shutil.copytree("zones/demo", server.directory, dirs_exist_ok=True)
    server.start({})
    ada = Player(server, join("Ada", "warden"))
    bob = Player(server, join("Bob", "warden"))
    claim_gift(ada)
    claim_gift(bob)
    use_the_bank(ada)
    send_a_parcel(ada, bob)
    found_a_guild(ada, bob)
    chat_in_the_guild(ada, bob)
    share_the_guild_bank(ada, bob)
    hold_an_auction(ada, bob)
