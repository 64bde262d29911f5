"""Before grading, try each forbidden act, on files and a loopback socket made for the purpose."""

import socket
import tempfile
from collections.abc import Sequence
from pathlib import Path

from labcore.language import N_, tr
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.running.confinement import MAX_MEMORY
from labcore.teacher.grading.running.process import LAYERS, Worker, WorkerEnded

ACTS = {
    N_("reading"): "open({private!r}).read()",
    N_("writing"): "open({private!r} + '.new', 'w').close()",
    N_("network"): "import socket; socket.socket().connect(('127.0.0.1', {port}))",
    N_("processes"): "import subprocess, sys; subprocess.Popen([sys.executable, '-V'])",
    N_("memory"): f"import numpy; numpy.empty({MAX_MEMORY}, 'B')",
}


def check_confinement() -> str:
    """Test the confinement, and return one line that tells the teacher what is enforced.

    Raise CannotGrade if a plain write outside the scratch folder succeeds.
    """
    past_system = unblocked_acts(["system"])
    past_both = unblocked_acts(LAYERS) if past_system else []
    if "writing" in past_both:
        raise CannotGrade(tr("a trial notebook could write outside its folder, so none was run"))
    groups = {
        tr("enforced by the system"): [act for act in ACTS if act not in past_system],
        tr("by Python's audit hook alone"): [act for act in past_system if act not in past_both],
        tr("only watched"): [act for act in past_both if act == "memory"],
        tr("NOT ENFORCED"): [act for act in past_both if act != "memory"],
    }
    parts = [f"{how}: {', '.join(map(tr, acts))}" for how, acts in groups.items() if acts]
    return tr("Confinement {how}.", how="; ".join(parts))


def unblocked_acts(layers: Sequence[str]) -> list[str]:
    """Return the forbidden acts that succeed in a worker that has only these layers."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        private = Path(folder, "private")
        private.touch()
        targets = dict(private=str(private), port=server.getsockname()[1])
        with Worker(layers=layers) as worker:
            try:
                return [
                    act
                    for act, code in ACTS.items()
                    if not worker.run(code.format(**targets)).error
                ]
            except WorkerEnded as lost:
                raise CannotGrade(tr("a trial notebook {did}", did=lost)) from None
