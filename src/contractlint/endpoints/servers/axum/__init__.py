"""axum, with the routers of utoipa-axum and aide: `routes` finds endpoints, and the rest reads handlers."""

from contractlint.endpoints.servers.axum.routes import find

__all__ = ["find"]
