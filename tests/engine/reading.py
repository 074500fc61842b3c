def steps(runner):
    return {step["id"]: step for step in runner.document()["steps"]}


def statuses(runner):
    """Such as "passed passed* failed idle" for the numbered steps; a star marks a stale result."""
    return " ".join(
        step["status"] + "*" * step["stale"] for id, step in steps(runner).items() if id.isdigit()
    )


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
