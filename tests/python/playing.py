"""A player's keys and clicks in the built-in game, and what the game then draws."""

from playwright.sync_api import expect

# The game's zoom, in Playwright's window of 1280 × 720.
PX_PER_M = 32
# Keeps what is over too soon to wait for: the texts of the latest frame, the events, and the player's cast bar.
RECORD = """() => {
    const context = document.getElementById("world").getContext("2d");
    const { reset, fillText } = context;
    globalThis.seen = { texts: [], hits: [], castBars: [], swings: [], corrections: 0 };
    context.reset = () => { seen.texts = []; reset.call(context); };
    context.fillText = (text, ...place) => { seen.texts.push(text); fillText.call(context, text, ...place); };
    const noteCastBar = (entity) => entity === client.me && seen.castBars.push(document.getElementById("cast").innerText);
    client.on("entitySwung", noteCastBar).on("entityInterrupted", noteCastBar);
    client.on("entitySwung", (entity, swing) => entity === client.me && seen.swings.push(swing));
    link.on("hit", (hit, victim) => seen.hits.push({ ...hit, victim, by: link.entities.get(hit.attacker) }));
    client.on("corrected", () => seen.corrections++);

    globalThis.living = (template) => [...link.entities.values()].filter((it) => it.template === template && it.vitals.resources?.hp > 0);
    globalThis.toPage = (x, z) => [innerWidth / 2 + (x - client.me.position.x) * PX_PER_M, innerHeight / 2 + (z - client.me.position.z) * PX_PER_M];
    globalThis.colourAt = (x, z) => {
        const [red, green, blue] = context.getImageData(...toPage(x, z), 1, 1).data;
        return { red, green, blue };
    };
}""".replace("PX_PER_M", str(PX_PER_M))


class Player:
    """One page of the game. A condition is JavaScript, which can use `client`, `link` and the globals of `RECORD`."""

    def __init__(self, server, page):
        self.server = server
        self.page = page
        self.log = page.locator("#log")
        page.evaluate(RECORD)

    def wait_until(self, condition):
        self.page.wait_for_function(f"() => {condition}")

    def value(self, expression):
        return self.page.evaluate(f"() => {expression}")

    def wait_for_text(self, text):
        """Waits until the text is drawn in the world."""
        self.page.wait_for_function("(text) => seen.texts.includes(text)", arg=text)

    def wait_for_colour(self, x, z, condition):
        self.wait_until(f"(({{ red, green, blue }}) => {condition})(colourAt({x}, {z}))")

    def wait_for_arrival(self, x, z):
        is_there = f"Math.hypot(client.me.position.x - {x}, client.me.position.z - {z}) < 0.1"
        self.wait_until(f"!link.me.isMoving && {is_there}")

    def teleport(self, x, z):
        self.server.operate("teleport", self.value("link.me.name"), self.value("link.world.map.id"), str(x), str(z))
        self.wait_for_arrival(x, z)

    def press(self, key):
        self.page.keyboard.press(key)

    def say(self, line):
        self.press("Enter")
        self.page.keyboard.insert_text(line)
        self.press("Enter")

    def point_at(self, x, z):
        self.page.mouse.move(*self.value(f"toPage({x}, {z})"))

    def click(self, x, z):
        self.page.mouse.click(*self.value(f"toPage({x}, {z})"))

    def click_entity(self, x, z):
        """Clicks the entity that stands at a point, once it is drawn there."""
        is_there = f"({{ position }}) => Math.hypot(position.x - {x}, position.z - {z}) < 0.5"
        self.wait_until(f"[...client.entities.values()].some({is_there})")
        self.click(x, z)

    def select(self, key, name):
        self.press(key)
        expect(self.page.locator("#target h2")).to_contain_text(name)

    def slot(self, name):
        return self.page.locator("#actions").get_by_role("button", name=name, exact=True)

    def use(self, name):
        """Presses the key that the hotbar shows for an ability, once the ability is ready."""
        # A cooldown that has only just begun shows in the next frame.
        self.value("new Promise(requestAnimationFrame)")
        expect(self.slot(name).locator("time")).to_be_empty()
        self.press(self.slot(name).locator("kbd").inner_text())

    def window(self, title):
        return self.page.get_by_role("dialog", name=title, exact=True)
