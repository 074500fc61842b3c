"""What a route can ask for."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from solo.history.records import Attempt
from solo.live.live import Live
from solo.web.feed import Feed


async def _live(request: Request) -> Live:
    live: Live = request.app.state.live
    return live


async def _feed(request: Request) -> Feed:
    feed: Feed = request.app.state.feed
    return feed


LiveDep = Annotated[Live, Depends(_live)]
FeedDep = Annotated[Feed, Depends(_feed)]


def _attempt(live: LiveDep, id: int) -> Attempt:
    """History is common to all skills, and this server shows only its own."""
    attempt = live.runner.history.attempt(id)
    if attempt is None or attempt.skill != str(live.runner.skill.root):
        raise HTTPException(404, f"There is no attempt {id}.")
    return attempt


AttemptDep = Annotated[Attempt, Depends(_attempt)]
