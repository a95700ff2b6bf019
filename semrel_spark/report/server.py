"""The explorer over a whole result, by HTTP. It gives out the page's own files and answers, and no more."""

import contextlib
import ipaddress
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import pydantic
import uvicorn
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from semrel_spark.errors import SemrelError, UserError, explain
from semrel_spark.query.result import Result
from semrel_spark.report import questions

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY"), ("Cache-Control", "no-cache")]


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


def _application(answers: dict[str, Callable[..., Any]], page: Path, hosts: Sequence[str]) -> Starlette:
    def ask(request: Request) -> Response:
        # Another site could not read the answer, but could keep this machine busy, and time it.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return _refusal("Only the explorer's own page may ask.", 403)
        if (answer := answers.get(request.path_params["question"])) is None:
            return _refusal("There is no such question.", 404)
        given: dict[str, Any] = dict(request.query_params)
        if "where" in given:
            given["where"] = tuple(request.query_params.getlist("where"))
        try:
            return Response(to_json(answer(**given), inf_nan_mode="null"), media_type="application/json")
        except pydantic.ValidationError as error:
            return _refusal(" ".join(f"{own['loc'][0]}: {own['msg']}." for own in error.errors()), 400)
        except (SemrelError, OSError) as error:
            known = explain(error) if isinstance(error, OSError) else error
            return _refusal(str(known), 400 if isinstance(known, UserError) else 503)

    routes = [
        Route("/", lambda _: FileResponse(page / "index.html")),
        Route("/data/source.js", lambda _: FileResponse(page / "served.js")),
        Route("/api/{question}", ask),
        Mount("/app", StaticFiles(directory=page)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts)])


def _warm_up(result: Result, answers: dict[str, Callable[..., Any]]) -> None:
    """Reads what the first word would wait for. Whatever fails here is reported to whoever asks for it."""
    with contextlib.suppress(SemrelError, OSError):
        answers["core"]()
        answers["overview"]()
        answers["collocations"]()
        if result.has_thesaurus:
            for name in ("find", "entry", "contexts", "examples", "sketch", "senses"):
                answers[name](word=result.words[-1])


@contextlib.contextmanager
def serving(result: Result, host: str, port: int, names: Sequence[str] = ()) -> Iterator[str]:
    """Serves on another thread, and gives the page's address. A request may also name the hosts `names`."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. See --host and --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer would wait 40 ms
    own = f"[{host}]" if ":" in host else host
    is_anywhere = ipaddress.ip_address(listener.getsockname()[0]).is_unspecified
    hosts = [*_LOOPBACK, socket.gethostname().lower() if is_anywhere else own, *names]
    answers = questions.by_name(result)
    with listener, resources.as_file(resources.files("semrel_spark.report") / "page") as page:
        _warm_up(result, answers)
        config = uvicorn.Config(
            _application(answers, page, hosts),
            log_config=None,
            access_log=False,
            headers=_HEADERS,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        address = f"http://{'localhost' if is_anywhere else own}:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
