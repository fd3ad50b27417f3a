"""A check of the set-up and the warehouse. It spends nothing."""

import shutil
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.secrets import secret
from feed_assets.core.settings.models import Model, Task
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.engine.workspace import Workspace
from feed_assets.operations import checks
from feed_assets.operations.checks import Finding
from feed_assets.services.chat_servers import first_that_answers
from feed_assets.services.embedding.embedder import Embedder
from feed_assets.services.openai_calls import bare_model_name
from feed_assets.store.lance import LanceIndex

_STALE_YT_DLP_DAYS = 90


def examine(workspace: Workspace, is_live: bool = False) -> Iterator[Row]:
    """Each result is ok, warning, failed or, for what no free request can show, untested."""
    read = _tried("settings", lambda: Finding(bool(workspace.settings), str(workspace.config or "the defaults")))
    yield read
    if read["result"] != "ok":
        return
    if not workspace.store.path.exists() and not workspace.store.published_path.exists():
        # Some checks keep a cache or a count, which mustn't leave a warehouse behind.
        with TemporaryDirectory() as folder, closing((scratch := replace(workspace, root=Path(folder))).store):
            yield from _examine_setup(Run.for_reading(scratch), is_live)
        yield {"check": "warehouse", "result": "warning", "detail": f"{workspace.root} is empty; start with `feed run`"}
        return
    run = Run.for_reading(workspace)
    yield from _examine_setup(run, is_live)
    yield _tried("index files", partial(_index_files, run))
    yield _tried("unique keys", partial(checks.unique_keys, run))
    yield _tried("index agrees", partial(checks.index_agrees, run))
    yield _tried("few fragments", partial(checks.few_fragments, run))
    yield _tried("spend within cap", partial(checks.spend_within_cap, run))


def _examine_setup(run: Run, is_live: bool) -> Iterator[Row]:
    run.store.private.mkdir(exist_ok=True)
    yield _tried("keys", partial(_keys, run))
    yield _tried("yt-dlp", _yt_dlp_age, "warning")
    yield _tried("yt-dlp's extras", _yt_dlp_extras, "warning")
    yield _tried("JavaScript runtime", _javascript, "warning")
    yield _tried("embedding model", partial(_embedding, run))
    if is_live:
        from feed_assets.operations.canary.services import probe_services

        yield from probe_services(run)
        return
    models = {(m.model, *m.urls): m for m in map(run.settings.models.of, get_args(Task)) if m}
    for model in models.values():
        yield _tried(f"model {model.model}", partial(_language_model, model))


def _tried(name: str, check: Callable[[], Finding], otherwise: str = "failed") -> Row:
    try:
        finding = check()
    except (FeedError, Halt) as error:
        finding = Finding(False, str(error))
    except Exception as error:
        finding = Finding(False, f"{type(error).__name__}: {str(error)[:300]}")
    return {"check": name, "result": "ok" if finding.passed else otherwise, "detail": finding.detail}


def _keys(run: Run) -> Finding:
    settings = run.settings
    needed = {
        "APIFY_TOKEN": "apify" in settings.transcripts.providers,
        "PERPLEXITY_API_KEY": settings.claims.verifier,
        "PINECONE_API_KEY": settings.archive.index,
    }
    missing = [name for name, is_needed in needed.items() if is_needed and not secret(name)]
    if settings.youtube.cookies and not settings.youtube.cookies.is_file():
        return Finding(False, f"the cookie file {settings.youtube.cookies} doesn't exist")
    return Finding(not missing, f"set {', '.join(missing)} in .env" if missing else "none is missing")


def _yt_dlp_age() -> Finding:
    from yt_dlp.version import __version__ as version

    age = now() - datetime.strptime(version[:10], "%Y.%m.%d").replace(tzinfo=UTC)
    is_recent = age.days < _STALE_YT_DLP_DAYS
    return Finding(is_recent, version if is_recent else f"{version} is {age.days} days old; pip install -U yt-dlp")


def _yt_dlp_extras() -> Finding:
    missing = ", ".join(name for name in ("curl_cffi", "yt_dlp_ejs") if not find_spec(name))
    advice = f"{missing} missing, so YouTube blocks sooner; pip install -U 'yt-dlp[default,curl-cffi]'"
    return Finding(not missing, advice if missing else "curl_cffi and yt-dlp-ejs are installed")


def _javascript() -> Finding:
    # yt-dlp looks beside Python too, which is where pip puts it.
    found = shutil.which("deno") or shutil.which("deno", path=sysconfig.get_path("scripts"))
    advice = "no Deno. Listing and captions work without it, but yt-dlp advises it: pip install 'yt-dlp[deno]'"
    return Finding(bool(found), found or advice)


def _embedding(run: Run) -> Finding:
    embedder = Embedder(run)
    embedder.check()
    if embedder.settings.price:
        return Finding(True, f"{embedder.settings.model} is paid, so it wasn't called")
    return Finding(True, f"{embedder.settings.model}, {len(embedder.query('a test'))} dimensions")


def _language_model(model: Model) -> Finding:
    url, client = first_that_answers(model)
    offered = {bare_model_name(found.id) for found in client.models.list(timeout=10)}
    is_offered = bare_model_name(model.model or "") in offered
    return Finding(is_offered, f"{url} {'has' if is_offered else 'answers, but does not list'} it")


def _index_files(run: Run) -> Finding:
    index = LanceIndex(run.workspace.root)
    with run.store.lock("index"):
        state = index.state()
        is_damaged = state is not None and state.is_damaged(index.folder)
    return Finding(
        not is_damaged, "some are missing or cut short; `feed run` rebuilds them" if is_damaged else "intact"
    )
