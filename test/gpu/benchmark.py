"""Measures twinbench beside its peers on this machine's GPU, and prints the figures of docs/figures.md.

Usage: python3 benchmark.py [timer] [kernels] [peaks] [process] [tuner] [repeat] [loaded]     (default: all)

With KEEP set to a folder, the results files stay there. RUNS sets how often repeat and loaded run the same code.

A peer that is not installed is left out: PyTorch, Kernel Tuner with CuPy, and on the PATH clpeak 2, mixbench (mixbench-cuda, mixbench-ocl),
BabelStream (cuda-stream, ocl-stream) and nvbench-triad, an nvbench program of the same naive triad.
"""
import csv
import importlib.util
import itertools
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import peak_peers

HERE = Path(__file__).resolve().parent
SCRATCH = Path(os.environ.get("KEEP") or tempfile.mkdtemp())
Row = dict[str, str]


def timed(command: list[str], **environment: str) -> tuple[float, str]:
    """Returns a command's seconds and output. One that failed has no time, which is NaN."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | environment)
    if done.returncode != 0:
        print(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout[-1500:]}")
        return math.nan, done.stdout
    return time.perf_counter() - start, done.stdout


def twinbench(arguments: str, out: str = "results.csv", **environment: str) -> tuple[float, list[Row]]:
    seconds, _ = timed([str(HERE / "twinbench"), *arguments.split(), "--out", str(SCRATCH / out), "--force"], **environment)
    with open(SCRATCH / out, newline="", encoding="utf-8") as file:
        return seconds, list(csv.DictReader(file))


def best(rows: list[Row], **where: str) -> dict[str, Row]:
    """Returns each API's fastest verified row among those that match."""
    rows = [r for r in rows if r["status"] == "ok" and all(r[key] == value for key, value in where.items())]
    return {r["backend"]: r for r in sorted(rows, key=lambda r: (r["backend"], -float(r["median_us"])))}


def show(label: str, rows: dict[str, Row], peer: str = "") -> None:
    def spell(r: Row) -> str:
        rates = [f"{float(r[key]):.0f} {unit}" for key, unit in (("gb_per_s", "GB/s"), ("gflop_per_s", "GFLOP/s")) if r[key]]
        return f"{r['backend']} {float(r['median_us']):.1f} us ({', '.join([*rates, r['local']])}) {r['parity']}"
    print(f"{label}: {'; '.join(map(spell, rows.values()))}" + (f"; {peer}" if peer else ""), flush=True)


def pytorch(statement: str, **shapes: tuple[int, ...]) -> str:
    """Times a statement as twinbench's warm mode does: the median of device events, with work queued ahead."""
    if not importlib.util.find_spec("torch"):
        return ""
    import torch
    torch.backends.cuda.matmul.allow_tf32 = False
    types = {"d": torch.float64, "z": torch.complex64}  # by a name's first letter
    names = {name: torch.rand(shape, device="cuda", dtype=types.get(name[0], torch.float32)) for name, shape in shapes.items()}
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(40)]
    code = compile(statement, "peer", "exec")
    for start, end in events:
        torch.cuda._sleep(100_000)
        start.record()
        exec(code, {"torch": torch, **names})
        end.record()
    torch.cuda.synchronize()
    names.clear()
    torch.cuda.empty_cache()
    return f"PyTorch {1000 * statistics.median(start.elapsed_time(end) for start, end in events[10:]):.1f} us"


def nvidia_index(listing: str, pattern: str) -> str:
    return next(index for index, name in re.findall(pattern, listing) if "NVIDIA" in name)


def babelstream() -> str:
    figures = []
    for program in filter(shutil.which, ("cuda-stream", "ocl-stream")):
        device = nvidia_index(timed([program, "--list"])[1], r"(\d+): (.*)")
        output = timed([program, "--device", device, "--float", "-s", str(2**28), "-n", "30", "--only", "Triad"])[1]
        figures += [f"{program} {float(rate) / 1000:.0f} GB/s" for rate in re.findall(r"(?m)^Triad\s+([\d.]+)", output)]
    return ", ".join(figures)


def kernels() -> None:
    def run(arguments: str) -> list[Row]:
        return twinbench(f"run {arguments} --cache warm --budget 200ms --precision 0.3%")[1]

    rows = run("moveout --size 4096x1024x1024 --local 128..1024")
    for variant in ("naive", "tuned"):
        show(f"moveout {variant}", best(rows, variant=variant))
    n = (2**28,)
    rows = run("copy triad reduce --size 2^28 --variant tuned")
    show("copy", best(rows, workload="copy"), pytorch("a.copy_(b)", a=n, b=n))
    show("triad", best(rows, workload="triad"), pytorch("torch.add(b, c, alpha=0.4, out=a)", a=n, b=n, c=n) + ", " + babelstream())
    show("reduce", best(rows, workload="reduce"), pytorch("a.sum()", a=n))
    rows = run("fftshift --size 8192x8192,8191x8193 --variant tuned")
    for r, c in ((8192, 8192), (8191, 8193)):
        show(f"fftshift {r}x{c}", best(rows, size=f"{r}x{c}"), pytorch("torch.fft.ifftshift(z1), torch.fft.ifftshift(z2)", z1=(c, r), z2=(c, r)))
    cube = (6000, 3, 6000)
    show("permute", best(run("permute --size 6000x3 --variant tuned")),
         pytorch("da.copy_(dx[None].expand_as(da)), db.copy_(dx.T[:, :, None].expand_as(db))", dx=(3, 6000), da=cube, db=cube))
    show("transpose", best(run("transpose --size 16384x16384 --variant tuned")), pytorch("a.copy_(b.T)", a=(16384,) * 2, b=(16384,) * 2))
    square = (4096, 4096)
    show("sgemm", best(run("sgemm --size 4096x4096x4096 --variant tuned")), pytorch("torch.mm(a, b, out=c)", a=square, b=square, c=square))
    rows = run("fma --size 2^23 --variant tuned --param real=float,double")
    show("fma float", best(rows, problem="real=float"))
    show("fma double", best(rows, problem="real=double"))
    show("voronoi naive 65536", best(run("voronoi --size 65536 --variant naive")))
    rows = run("voronoi --size 65536,655360 --variant tuned")
    for size in ("65536", "655360"):
        show(f"voronoi tuned {size}", best(rows, size=size))
    for math in ("strict", "native"):
        show(f"divsqrt {math}", best(run(f"divsqrt --local 256 --math {math}")))


# Each peak's arguments and column, and the names that clpeak and mixbench have for it.
PEAKS = (
    ("fma --variant tuned --size 2^23 --param real=float", "gflop_per_s", "single_precision_compute", "float"),
    ("fma --variant tuned --size 2^23 --param real=double", "gflop_per_s", "double_precision_compute", "double"),
    ("hfma --size 2^24", "gflop_per_s", "half_precision_compute", "half"),
    ("imad --size 2^24x512", "giop_per_s", "integer_compute", "int"),
    ("tensor --size 2^18", "gflop_per_s", "wmma_fp16", ""),
    ("localmem", "gb_per_s", "local_memory_bandwidth", ""),
    ("cache --param table=16KiB", "gb_per_s", "", ""),
    ("cache --param table=1MiB", "gb_per_s", "", ""),
    ("cache --param table=16MiB", "gb_per_s", "", ""),
)

# The sizes of the sweeps, and intensities that mixbench has too.
SWEEPS = {"float": ("2^27", "0.25,2.25,8.25,16.25,24.25,32.25,64.25,128.25"), "double": ("2^26", "0.125,4.125,8.125,12.125,16.125,64.125")}


def beside(label: str, rows: dict[str, Row], column: str, peers: dict[str, dict[str, float | None]]) -> None:
    """Prints each API's rate, and its share of each peer's in that API."""
    def spell(api: str) -> str:
        rate = float(rows[api][column])
        shares = [f"{rate / theirs:.1%} of {peer}'s {theirs:.0f}" for peer, by_api in peers.items() if (theirs := by_api[api])]
        return ", ".join([f"{api} {rate:.0f}", *shares])
    print(f"{label}, {column}: {'; '.join(map(spell, rows)) or 'no row is ok'}", flush=True)


def peaks() -> None:
    def run(arguments: str) -> list[Row]:
        return twinbench(f"run {arguments} --cache warm --budget 100ms --precision 0.3%")[1]

    apis = ("cuda", "opencl")
    clpeak = peak_peers.clpeak(*(f"{kind}-precision-compute" for kind in ("single", "double", "half")),
                               "integer-compute", "wmma", "local-memory-bandwidth")
    mixbench = peak_peers.mixbench()
    for arguments, column, test, kind in PEAKS:
        beside(arguments, best(run(arguments)), column, {
            "clpeak": {api: clpeak.get((api, test)) for api in apis},
            "mixbench": {api: max(mixbench[api].get(kind, {}).values(), default=None) for api in apis}})
    for kind, (size, intensities) in SWEEPS.items():
        rows = run(f"roofline --size {size} --param real={kind} --param intensity={intensities}")
        for intensity in intensities.split(","):
            beside(f"roofline {kind} {intensity}", best(rows, problem=f"real={kind} intensity={intensity}"), "gflop_per_s",
                   {"mixbench": {api: mixbench[api].get(kind, {}).get(float(intensity)) for api in apis}})


def kernel_tuner(*arguments: str) -> tuple[float, str] | None:
    if not importlib.util.find_spec("kernel_tuner"):
        return None
    return timed([sys.executable, str(HERE / "kernel_tuner_peer.py"), *arguments], **cold_caches())


def cold_caches() -> dict[str, str]:
    return {name: tempfile.mkdtemp(dir=SCRATCH) for name in ("TWINBENCH_CACHE", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")}


def process() -> None:
    naive = "run triad --variant naive --backend cuda"
    seconds, rows = twinbench(f"{naive} --size 2^24 --local 32..1024:32", **cold_caches())
    print(f"32 block sizes: twinbench {seconds:.2f} s ({sum(r['status'] == 'ok' for r in rows)} ok)")
    if peer := kernel_tuner("triad"):
        print(f"32 block sizes: Kernel Tuner {peer[0]:.2f} s")
    seconds, rows = twinbench(f"{naive} --size 2^12,2^20,2^24,2^26 --local 128..1024", **cold_caches())
    print(f"16 cases: twinbench {seconds:.2f} s; cold us", " ".join(f"{float(r['median_us']):.2f}" for r in rows))
    if shutil.which("nvbench-triad"):
        seconds, _ = timed(["nvbench-triad", "--csv", str(SCRATCH / "nvbench.csv")])
        with open(SCRATCH / "nvbench.csv", newline="") as file:
            theirs = sorted(csv.DictReader(file), key=lambda r: (int(r["n"]), int(r["block"])))
        print(f"16 cases: nvbench {seconds:.2f} s; cold us", " ".join(f"{1e6 * float(r['GPU Time (sec)']):.2f}" for r in theirs))
    for locals_ in ("256", "32..1024:8"):  # one case, and many, with 768 MiB of buffers
        child = subprocess.Popen([str(HERE / "twinbench"), "run", "triad", "--variant", "naive", "--size", "2^26", "--local", locals_,
                                  "--out", str(SCRATCH / "memory.csv"), "--force"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        print(f"peak host memory, --size 2^26 --local {locals_}: {os.wait4(child.pid, 0)[2].ru_maxrss / 1024:.0f} MiB", flush=True)


def tuner() -> None:
    tiled = f"tune {HERE}/examples/matmul/matmul.yaml --variant tiled --backend cuda --local 16..64x2..16 --param ROWS=1,2,4,6,8"
    large = f"{tiled} --size 1024x1024x1024 --param DEPTH=8,16,32,64"
    small = f"{tiled} --size 64x64x64 --param DEPTH=16,64 --samples 12"
    Times = dict[tuple[str, str], float]

    def search(arguments: str, caches: dict[str, str]) -> tuple[str, Times, tuple[str, str]]:
        seconds, rows = twinbench(arguments, **caches)
        times = {(r["local"], r["params"]): float(r["median_us"]) for r in rows if r["status"] == "ok"}
        found = json.loads((SCRATCH / "results.best.json").read_text())["winners"][0]["best"]
        winner = ("x".join(map(str, found["local"])), " ".join(f"{name}={value}" for name, value in found["params"].items()))
        return f"{len(rows)} configurations in {seconds:.2f} s, {len(times)} ok", times, winner

    def compare(label: str, ours: Times, theirs: Times) -> None:
        cuts = statistics.quantiles((ours[key] / theirs[key] for key in ours.keys() & theirs.keys()), n=20)
        print(f"{label}: median ratio {cuts[9]:.4f}, 5th to 95th percentile {cuts[0]:.3f} to {cuts[-1]:.3f}", flush=True)

    caches = cold_caches()
    searches = {"exhaustive": search(large, caches), "exhaustive again": search(large, cold_caches()),
                "--evals 60": search(f"{large} --evals 60", cold_caches())}
    _, full, _ = search(f"{large} --samples 12", caches)  # nothing compiles
    for name, (summary, _, winner) in searches.items():
        print(f"tune {name}: {summary}; {winner} takes {full[winner] / min(full.values()):.4f} times the best of a full run")
    compare("compiling over cached", searches["exhaustive"][1], full)
    compare("compiling over compiling", searches["exhaustive again"][1], searches["exhaustive"][1])
    caches = cold_caches()
    compiling, cached, again = (search(small, caches)[1] for _ in range(3))
    compare("short kernels, compiling over cached", compiling, cached)
    compare("short kernels, cached over cached", again, cached)
    if peer := kernel_tuner("matmul"):
        print(f"Kernel Tuner: {peer[1].strip().splitlines()[-1]} in {peer[0]:.2f} s")


CHAIN = """{qualifier} void chain({space}float *y, int n, int turns) {{
    int i = {index};
    float v = i;
    for (int t = 0; t < turns; t++) v = v * 0.999f + 0.5f;
    if (i < n) y[i] = v;
}}
"""


def chain_manifest(turns: int) -> Path:
    """Writes a kernel whose work is in proportion to turns, as the same case whatever they are."""
    (SCRATCH / "chain.cu").write_text(CHAIN.format(qualifier="__global__", space="", index="blockIdx.x * blockDim.x + threadIdx.x"))
    (SCRATCH / "chain.cl").write_text(CHAIN.format(qualifier="kernel", space="global ", index="get_global_id(0)"))
    arguments = [{"name": "y", "type": "float", "count": "n", "role": "out"},
                 {"name": "n", "type": "int", "value": "n"},
                 {"name": "turns", "type": "int", "value": turns}]
    path = SCRATCH / f"chain-{turns}.yaml"
    path.write_text(json.dumps({"name": "chain", "cuda": "chain.cu", "opencl": "chain.cl", "sizes": {"n": ["4M"]},
                                "global": ["n"], "local": [256], "args": arguments}))
    return path


def results_of(arguments: str, name: str) -> Path:
    twinbench(f"run {arguments}", name)
    return SCRATCH / name


def score(label: str, old: list[Path], new: list[Path], threshold: str = "5%") -> None:
    """Compares every old file with every other new one, and prints how often compare exits 1."""
    pairs = [(a, b) for a, b in itertools.product(old, new) if a != b]
    alarms = matched = slower = unjudged = 0
    flagged: set[str] = set()
    commands = [[HERE / "twinbench", "compare", *pair, "--threshold", threshold] for pair in pairs]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda command: subprocess.run(command, capture_output=True, text=True), commands))
    for done in outcomes:
        totals = re.search(r"(\d+) rows? matched: (\d+) slower", done.stdout)
        if not totals:
            sys.exit(f"compare exited {done.returncode}: {done.stderr}")
        alarms += done.returncode
        matched += int(totals[1])
        slower += int(totals[2])
        unjudged += done.stdout.count("cannot be judged:")
        flagged.update(" ".join(case.split()) for case in re.findall(r"(?m)^(.*? \w+:\d+) .*  slower\b", done.stdout))
    runs = len({*old, *new})
    print(f"{label}, --threshold {threshold}: {alarms} alarms in the {len(pairs)} ordered pairs of {runs} runs; "
          f"of {matched} rows, {slower} slower and {unjudged} not judged", flush=True)
    if old == new:
        print("".join(f"  flagged: {case}\n" for case in sorted(flagged)), end="")


def repeat() -> None:
    """Counts compare's alarms on the card: for the unchanged suite, and for a kernel with and without 3% more work."""
    plain: list[Path] = []
    planted: list[Path] = []
    for i in range(11):
        plain.append(results_of(str(chain_manifest(3200)), f"plain-{i}.csv"))
        planted.append(results_of(str(chain_manifest(3296)), f"planted-{i}.csv"))
    score("unchanged kernel", plain, plain, "2%")
    score("3% more work", plain, planted, "2%")
    suites = [results_of("", f"suite-{i}.csv") for i in range(int(os.environ.get("RUNS", 8)))]
    score("unchanged suite", suites, suites)
    score("unchanged suite", suites, suites, "2%")


# Each keeps a core busy for at most a minute: all the time, or in spells of up to 0.3 s.
STEADY = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
CHANGING = """import random, time
for _ in range(100):
    end = time.time() + random.uniform(0.02, 0.3)
    while time.time() < end: pass
    time.sleep(random.uniform(0.02, 0.3))"""


def loaded() -> None:
    """Counts compare's alarms on the CPU device beside busy processes, for unchanged code and for several times the work."""
    if not any(device.startswith("opencl:") and " cpu " in device for device in timed([str(HERE / "twinbench"), "devices"])[1].splitlines()):
        return
    cores = os.cpu_count() or 1
    loads = {"no": [], "steady": [STEADY] * max(cores // 2, 1), "changing": [CHANGING] * cores}
    factors = (2, 5, 10)
    commands = {"unchanged": "triad reduce --variant naive --size 2^15,2^19"}
    commands |= {f"x{factor}": f"{chain_manifest(50 * factor)} --size 2^14" for factor in (1, *factors)}
    files: dict[tuple[str, str], list[Path]] = {}
    for i, (load, programs) in itertools.product(range(int(os.environ.get("RUNS", 11))), loads.items()):
        busy = [subprocess.Popen([sys.executable, "-c", program]) for program in programs]
        for name, command in commands.items():
            path = results_of(f"{command} --device cpu --local 64 --budget 200ms", f"{load}-{name}-{i}.csv")
            files.setdefault((load, name), []).append(path)
        for process_ in busy:
            process_.kill()
            process_.wait()
    for old, new in [*zip(loads, loads), ("no", "steady"), ("no", "changing"), ("steady", "no")]:
        label = f"{old} load, then {new} load"
        score(f"{label}, unchanged", files[old, "unchanged"], files[new, "unchanged"])
        for factor in factors:
            score(f"{label}, {factor} times the work", files[old, "x1"], files[new, f"x{factor}"])


def timer() -> None:
    print(timed([str(HERE / "hardware.test"), "-gpu", "-test.run=^$", "-test.bench=Spin|Verdicts|Memory", "-test.benchtime=1x"])[1])


PARTS: dict[str, Callable[[], None]] = {"timer": timer, "kernels": kernels, "peaks": peaks, "process": process, "tuner": tuner, "repeat": repeat, "loaded": loaded}

if __name__ == "__main__":
    try:
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
    finally:
        if "KEEP" not in os.environ:
            shutil.rmtree(SCRATCH)
