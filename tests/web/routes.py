from fastapi.routing import iter_route_contexts

from solo.web.app import create_app
from solo.web.front import create_front


def route_table():
    """Every path that the server answers, with its methods."""
    app = create_app(None, None, 0)
    routes = iter_route_contexts([*create_front(app).routes, *app.routes])
    return [(route.path, set(route.methods or ["GET"]) - {"HEAD"}) for route in routes]
