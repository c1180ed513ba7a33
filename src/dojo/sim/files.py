"""The Files API."""

import io
import mimetypes
import re
from dataclasses import dataclass
from itertools import count

import httpx2

from dojo.language import tr
from dojo.sim.clock import Clock, timestamp
from dojo.sim.errors import ApiError, not_simulated
from dojo.sim.parsing import too_large
from dojo.sim.request import Block
from dojo.sim.seals import Ids

MAX_FILE_BYTES = 500 * 2**20
_FILE_NAME = re.compile(r'[^<>:"|?*\\/\x00-\x1f\x7f]{1,255}')
_USUAL_BOUNDARY = b"simulated-upload-boundary"


@dataclass(frozen=True)
class File:
    id: str
    serial: int
    filename: str
    mime_type: str
    content: bytes
    downloadable: bool
    created: float
    expires: float | None

    def metadata(self) -> Block:
        return {
            "id": self.id,
            "type": "file",
            "filename": self.filename,
            "mime_type": self.mime_type,
            "size_bytes": len(self.content),
            "created_at": timestamp(self.created),
            "downloadable": self.downloadable,
            "expires_at": None if self.expires is None else timestamp(self.expires),
        }


class Files(dict[str, File]):
    """The files that are stored now, by id."""

    def __init__(self, clock: Clock, ids: Ids) -> None:
        self._clock, self._ids, self._serials = clock, ids, count(1)

    def add(
        self, name: str, content: bytes, mime_type: str = "", *, downloadable: bool = False, seconds: int | None = None
    ) -> File:
        if mime_type in ("", "application/octet-stream"):
            mime_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        now = self._clock()
        expires = seconds and now + seconds
        file = File(self._ids.new("file"), next(self._serials), name, mime_type, content, downloadable, now, expires)
        self[file.id] = file
        return file

    def find(self, file_id: str) -> File:
        file = self.get(file_id)
        if file is None:
            raise ApiError(
                f"File not found: {file_id}",
                tr(
                    "No stored file has this id. Use the `id` from an upload or the `file_id` of an output, "
                    "before you delete the file."
                ),
                status=404,
            )
        if file.expires is not None and self._clock() >= file.expires:
            raise ApiError(
                f"File has expired: {file_id}", tr("Upload it again."), status=404, error_code="file_expired"
            )
        return file

    def serve(self, request: httpx2.Request) -> Block | File:
        """A JSON answer, or the file to download."""
        match request.method, request.url.path.split("/")[3:]:
            case "POST", []:
                return self._upload(request).metadata()
            case "GET", []:
                return self._list(request.url.params)
            case "GET", [file_id]:
                return self.find(file_id).metadata()
            case "DELETE", [file_id]:
                del self[self.find(file_id).id]
                return {"id": file_id, "type": "file_deleted"}
            case "GET", [file_id, "content"]:
                if not self.find(file_id).downloadable:
                    raise ApiError(
                        f"File '{file_id}' is not downloadable",
                        tr(
                            "Only files that a tool made can be downloaded, not uploads. Use the `file_id` of an "
                            "output."
                        ),
                        error_code="file_not_downloadable",
                    )
                return self[file_id]
        raise not_simulated(f"{request.method} {request.url.path}")

    def _upload(self, request: httpx2.Request) -> File:
        from werkzeug.formparser import FormDataParser
        from werkzeug.http import parse_options_header

        if len(request.content) > MAX_FILE_BYTES:
            raise too_large(MAX_FILE_BYTES)
        kind, options = parse_options_header(request.headers.get("content-type"))
        parser = FormDataParser(stream_factory=lambda *_, **__: io.BytesIO())
        body, options["boundary"] = _with_usual_boundary(request.content, options.get("boundary", ""))
        _, form, parts = parser.parse(io.BytesIO(body), kind, len(body), options)
        if "file" not in parts:
            raise ApiError("file: Field required", tr("Send the file as the multipart field `file`."))
        name = re.split(r"[/\\]", parts["file"].filename or "")[-1]
        if not _FILE_NAME.fullmatch(name):
            raise ApiError(
                f"file: invalid filename {name!r}",
                tr('A name has 1 to 255 characters, with no control characters and none of <>:"|?*\\/.'),
            )
        seconds = _integer(form.get("expires_in_seconds"), "expires_in_seconds", 3600, 7_776_000)
        return self.add(name, parts["file"].read(), parts["file"].mimetype, seconds=seconds)

    def _list(self, query: httpx2.QueryParams) -> Block:
        limit = _integer(query.get("limit"), "limit", 1, 1000) or 20
        wanted = query.get_list("ids[]") + query.get_list("ids")
        # The cursor is a place in the order of creation, so deleting files between pages skips none.
        before = _integer(query.get("page"), "page", 0, 10**12)
        files = [f for f in reversed(self.values()) if (not wanted or f.id in wanted) and f.serial < (before or 10**12)]
        page = files[:limit]
        return {
            "data": [file.metadata() for file in page],
            "next_page": str(page[-1].serial) if len(files) > limit else None,
        }


def _with_usual_boundary(body: bytes, boundary: str) -> tuple[bytes, str]:
    """werkzeug compiles two patterns for each new boundary, which takes longer than the rest of an upload.

    Only a random boundary, such as the SDK's, is replaced, since no file holds that by chance.
    """
    if re.fullmatch("[0-9a-f]{32}", boundary) and _USUAL_BOUNDARY not in body:
        return body.replace(boundary.encode(), _USUAL_BOUNDARY), _USUAL_BOUNDARY.decode()
    return body, boundary


def _integer(text: str | None, name: str, least: int, most: int) -> int | None:
    if text is None:
        return None
    if not re.fullmatch("[0-9]{1,13}", text) or not least <= int(text) <= most:
        raise ApiError(f"{name}: must be an integer from {least} to {most}", tr("Use a value in that range."))
    return int(text)
