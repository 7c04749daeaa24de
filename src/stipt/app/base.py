"""What every part of `App` stands on."""

from stipt.services.context import Context


class AppBase:
    _context: Context

    @property
    def name(self) -> str:
        return self._context.ledger.app


def context_of(app: AppBase) -> Context:
    """For Stipt's own fronts: the config, ledger and clock behind an app."""
    return app._context
