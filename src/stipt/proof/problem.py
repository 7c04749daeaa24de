"""One reason why `status` is red."""

from stipt.views import View


class Problem(View):
    kind: str
    text: str
    """What is wrong, and what to do about it."""
    job: str | None = None
    key: str | None = None
    """What `dismiss` takes, where the problem can be dismissed."""
