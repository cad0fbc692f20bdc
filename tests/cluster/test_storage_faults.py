"""A store that is down or busy, and a disk that is full."""

import os
import select
import socket
import socketserver
import subprocess
import threading
import time

import pytest

from tests.cluster.conftest import assert_succeeds, assert_undisturbed, committed, scanning, wait_while_running

pytestmark = pytest.mark.cluster
BUSY = b"<Error><Code>ServiceUnavailable</Code><Message>Please try again</Message></Error>"
# Longer than the client's own retries last.
OUTAGE_SECONDS = 20


class Gate(socketserver.ThreadingTCPServer):
    """Stands before our MinIO, and can drop every connection or answer 503."""

    daemon_threads = True
    fault, refused = None, 0


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", int(os.environ["AWS_ENDPOINT_URL"].rpartition(":")[2]))) as minio:
            while True:
                (ready, *_), _, _ = select.select([self.request, minio], [], [])
                if not (data := ready.recv(1 << 20)):
                    return
                if self.server.fault:
                    self.server.refused += 1
                    if self.server.fault == "busy":
                        self.request.sendall(
                            b"HTTP/1.1 503 Busy\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
                            % (len(BUSY), BUSY)
                        )
                    return
                (minio if ready is self.request else self.request).sendall(data)


def test_the_store_is_down_and_then_busy(corpus, bucket, undisturbed):
    place = f"{bucket}/lake"
    with Gate(("127.0.0.1", 0), Relay) as gate:
        threading.Thread(target=gate.serve_forever, daemon=True).start()
        variables = os.environ | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{gate.server_address[1]}"}
        with scanning(corpus, place, env=variables) as driver:
            for table, fault in (("_cleaned_documents", "down"), ("annotated", "busy")):
                wait_while_running(driver, lambda table=table: committed(place, table), table)
                gate.fault, gate.refused = fault, 0
                time.sleep(OUTAGE_SECONDS)
                gate.fault = None
                assert gate.refused > 3
            assert_succeeds(driver)
        gate.shutdown()
    assert_undisturbed(place, undisturbed)


def test_a_full_disk(corpus, tmp_path, undisturbed):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100k", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        with scanning(corpus, tmp_path / "lake") as driver:
            last = driver.stderr.read().splitlines()[-1]
            assert (driver.wait(), "No space left" in last, "run the same command again" in last) == (1, True, True), (
                last
            )
        assert committed(tmp_path / "lake", "_cleaned_documents") > 0
        subprocess.run(["mount", "-o", "remount,size=50m", tmp_path], check=True)
        with scanning(corpus, tmp_path / "lake") as driver:
            assert_succeeds(driver)
        assert_undisturbed(tmp_path / "lake", undisturbed)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path])
