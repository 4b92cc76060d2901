"""A real Ollama with two very small models, on a loopback port of its own."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import ollama
import psutil
from huggingface_hub import snapshot_download

CHAT_MODEL = "smol"
EMBEDDING_MODEL = "minilm"

_TOKENIZER = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
_WEIGHTS = ["config.json", "model.safetensors", *_TOKENIZER]
_SOURCES = {
    CHAT_MODEL: ("HuggingFaceTB/SmolLM2-135M-Instruct", _WEIGHTS),
    EMBEDDING_MODEL: ("sentence-transformers/all-MiniLM-L6-v2", [*_WEIGHTS, "modules.json", "1_Pooling/config.json"]),
}


@contextmanager
def real_ollama(program, folder, models=(CHAT_MODEL, EMBEDDING_MODEL)):
    """Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        host = f"127.0.0.1:{reserved.getsockname()[1]}"
    settings = {
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    log = folder / "ollama.log"
    with log.open("wb") as output:
        server = psutil.Popen(
            [program, "serve"], env=os.environ | settings, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        while f"Listening on {host}" not in log.read_text(errors="replace"):
            assert server.poll() is None, log.read_text(errors="replace")
            time.sleep(0.1)
        with ollama.Client(f"http://{host}", timeout=300, trust_env=False) as client:
            for model in models:
                repository, names = _SOURCES[model]
                snapshot = Path(snapshot_download(repository, allow_patterns=names))
                files = {name: client.create_blob(snapshot / name) for name in names}
                client.create(model, files=files, parameters={"num_thread": 1})
        yield f"http://{host}"
    finally:
        for process in [*server.children(recursive=True), server] if server.poll() is None else []:
            process.kill()
        server.wait()
