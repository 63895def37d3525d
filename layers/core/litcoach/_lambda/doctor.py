"""Running the doctor's checks from inside Lambda."""

from litcoach._io.parsing import value_at
from litcoach._scan.doctor import examine
from litcoach._scan.runtime import Runtime


def run_checks(event: object, runtime: Runtime) -> object:
    """Return the probes' results, or the deep checks' too if the event is `{"deep": true}`.

    The two replies differ in form. The command line of release 0.2.0 reads a list of four fields
    for each check, and a stack of that release sends one whatever it is asked.
    """
    if value_at(event, "deep") is True:
        return {"checks": list(examine(runtime, deep=True))}
    return [(check.name, check.is_sound, check.seconds, check.detail) for check in examine(runtime)]
