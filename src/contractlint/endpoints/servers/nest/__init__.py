"""NestJS.

decorators     which of Nest's decorators stand on a class, a method or a parameter
applications   what each application sets for all its routes, and which controllers its modules list
controllers    the routes of a controller
parameters     the query and the body, from a handler's parameters and the pipes that check them
interceptors   the envelope that an interceptor puts around a response
"""

from contractlint.endpoints.servers.nest.controllers import find

__all__ = ["find"]
