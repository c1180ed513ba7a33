"""Reading a file into a pydantic model."""

from collections.abc import Collection
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from dojo.errors import DojoError
from dojo.files import read_json, read_toml
from dojo.language import tr

Shape = TypeVar("Shape", bound=BaseModel)


def read_model(path: Path, shape: type[Shape], ignored: Collection[str] = ()) -> Shape:
    """Raises DojoError with the file, the key and the first fault. `ignored` keys belong to another reader."""
    try:
        return shape.model_validate({key: value for key, value in read_toml(path).items() if key not in ignored})
    except ValidationError as error:
        first = error.errors()[0]
        raise DojoError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def read_saved(path: Path, shape: type[Shape], shown: str | None = None) -> Shape:
    """For JSON that dojo wrote itself, and in which nobody should have to mend a key."""
    try:
        return shape.model_validate(read_json(path))
    except ValidationError:
        raise DojoError(tr("{file} is damaged, or from a newer dojo.", file=shown or path)) from None
