import asyncio
import json

from solo.web.events import state_events
from solo.web.feed import Feed


def test_readers_share_one_render_and_a_slow_one_skips_to_the_newest():
    state, rendered = {"n": 0}, []

    def render(document):
        rendered.append(document["n"])
        return document["n"]

    async def main():
        feed = Feed(lambda: dict(state), lambda: False)
        slow, *readers = [feed.follow(render) for _ in range(20)]
        assert await anext(slow) == 0
        assert await asyncio.gather(*map(anext, readers)) == [0] * 19
        for state["n"] in (1, 2, 3):
            await asyncio.to_thread(feed.notify)
            assert await asyncio.gather(*map(anext, readers)) == [state["n"]] * 19
        assert await anext(slow) == 3
        waiting = asyncio.ensure_future(anext(slow, "ended"))
        feed.close()
        assert await waiting == "ended"

    asyncio.run(main())
    assert rendered == [0, 1, 2, 3]


def test_events_are_a_snapshot_then_only_what_changed():
    steps = [{"id": "1", "status": "idle"}, {"id": "2", "status": "idle"}]
    state = {"skill": {"name": "a\nb"}, "revision": 1, "status": "idle", "summary": "", "steps": steps}

    async def main():
        feed = Feed(lambda: state, lambda: False)
        events = state_events(feed)

        async def after_change():
            feed.notify()
            name, data = (await anext(events)).decode().strip().split("\n")
            return name.removeprefix("event: "), json.loads(data.removeprefix("data: "))

        assert await after_change() == ("snapshot", state)
        steps[1]["status"] = state["summary"] = "passed"
        changed = {"revision": 1, "status": "idle", "summary": "passed", "steps": [steps[1]]}
        assert await after_change() == ("change", changed)
        steps.pop()
        assert await after_change() == ("snapshot", state)

    asyncio.run(main())
