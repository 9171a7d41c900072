"""Lay out the benchmark data under the paths of its download addresses, and serve it.

`python tests/mirror.py FOLDER` serves until interrupted, and prints the setting
that makes the loaders use it.
"""

import lzma
import os
import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("CPD_EVAL_TEST_FILES", ROOT.parent / "shared"))
DATA = SHARED / "data"

TCPD = "alan-turing-institute/TCPD/83b3039b5c67eaf21a720e3eac4ffdade3fb421c"
TCPDBENCH = "alan-turing-institute/TCPDBench/6662025f5847f6b214f05ad11e4950eba488c0df"
TSSB = "ermshaua/time-series-segmentation-benchmark/e0c7a1f6cee6874e60cbacd3b8601f2de259606e"
NAB = "numenta/NAB/ea702d75cc2258d9d7dd35ca8e5e2539d71f3140"
TSB_AD = "TheDatumOrg/TSB-AD/87630099ea8d0dafe89a957e31ed9720e88479eb"
TELEMANOM = "khundman/telemanom/2e6c5b6c3558e7835601519b7bdef37c649bdbdc"
TRANAD = "imperial-qore/TranAD/7ffb98d0c18189cc3d9ab732b4cb0278200a0af0"
SMD = "NetManAIOps/OmniAnomaly/7fb0e0acf89ea49908896bcc9f9e80fcfff6baf4"


def build(folder):
    links = {
        TCPD: "tcpd",
        TCPDBENCH: "tcpdbench",
        f"{TSSB}/tssb/datasets": "tssb",
        NAB: "nab",
        TSB_AD: "tsb-ad",
        TELEMANOM: "telemanom",
        f"{SMD}/ServerMachineDataset/test_label": "smd/test_label",
    }
    for address, source in links.items():
        (folder / address).parent.mkdir(parents=True, exist_ok=True)
        (folder / address).symlink_to(DATA / source)
    for packed in (DATA / "smd").glob("*/*.xz"):
        target = (
            folder / SMD / "ServerMachineDataset" / packed.parent.name / packed.stem
        )
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(lzma.decompress(packed.read_bytes()))
    with tarfile.open(DATA / "telemanom/data.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                target = (
                    folder
                    / TRANAD
                    / "data/SMAP_MSL"
                    / member.name.removeprefix("data/")
                )
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(archive.extractfile(member).read())


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.server.requests.append(self.path)
        super().do_GET()


@contextmanager
def serve(folder, handler=Handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder))
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


if __name__ == "__main__":
    build(Path(sys.argv[1]))
    with serve(sys.argv[1]) as running:
        print(f"CPD_EVAL_MIRROR={running.url}", flush=True)
        threading.Event().wait()
