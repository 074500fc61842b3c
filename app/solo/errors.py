class SoloError(Exception):
    """Wrong usage or set-up. The message is whole and plain: what happened, where, and what to do.

    A fault in a skill is a diagnostic and a failed step is an outcome; neither is raised.
    """


class UnknownStep(SoloError):
    """The caller named a step that the skill does not have."""
