"""The real llama.cpp server, with a tiny model that is written here and has learned nothing."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.processes import wait_until
from support.real_client import unavailable

_SERVER = Path(__file__).parents[2] / ".tools/llama/bin/llama-server"
_WIDTH = 32


def write_model(path):
    """A token is a byte. It closes whatever is open, so its reply is the shortest that a schema allows."""
    import gguf
    import numpy as np

    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(65536)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list([*tokens, "▁"])
    writer.add_token_types([*kinds, gguf.TokenType.NORMAL])
    writer.add_token_scores([0.0] * (len(tokens) + 1))
    output = np.zeros((len(tokens) + 1, _WIDTH), np.float32)
    output[2] = 10
    for liking, character in enumerate('0f{,}]"', 1):
        output[3 + ord(character)] = liking
    writer.add_tensor("token_embd.weight", np.ones_like(output))
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(_WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((_WIDTH, _WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, context):
    """Its address."""
    if not _SERVER.is_file():
        unavailable("needs llama-server in .tools/llama, where .ci/run installs it")
    model, log = folder / "tiny.gguf", folder / "server.log"
    write_model(model)
    options = f"--host 127.0.0.1 --port 0 -c {context} -t 1 -np 1 --temp 0 --offline --chat-template chatml"
    command = [_SERVER, "-m", model, *options.split()]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, env={"HOME": str(folder)})

    def address():
        assert server.poll() is None, log.read_text(errors="replace")
        return re.search(r"listening on (http://\S+)", log.read_text(errors="replace"))

    try:
        yield wait_until(address, "llama-server")[1]
    finally:
        server.kill()
        server.wait()
