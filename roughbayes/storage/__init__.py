"""The model file: versioned JSON that holds classes, rules and fitted tables, and no rows."""

import numpy as np
from pydantic import ValidationError

from roughbayes.errors import ModelFileError
from roughbayes.files import FilePath
from roughbayes.storage.contents import Contents
from roughbayes.storage.envelope import read_body, write_body
from roughbayes.storage.format1 import migrate
from roughbayes.storage.format2 import from_plain, to_plain
from roughbayes.storage.soundness import check_contents


def write_contents(contents: Contents, path: FilePath) -> None:
    """Write the model file, atomically."""
    write_body(path, to_plain(contents))


def read_contents(path: FilePath) -> Contents:
    """Read a model file of any version, and check all of it. No code in it is run."""
    version, body = read_body(path)
    try:
        with np.errstate(all="raise", under="ignore"):
            contents = migrate(body) if version == 1 else from_plain(body)
            check_contents(contents)
        return contents
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))!r}: {first['msg']}"
    except (ValueError, LookupError, ArithmeticError, TypeError, RecursionError) as error:
        fault = str(error)
    fault = fault.partition("\n")[0][:200]
    raise ModelFileError(f"{path} is damaged ({fault}). Mine the model again.")
