"""Runs the commands that a Markdown page prints, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support.harness import BUILD, EXAMPLES, TIMEOUT, free_port

PROMPT = "$ "
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
HASH = r"\b[0-9a-f]{16}\b"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), flags=re.M | re.S)


def named_files(page):
    """The blocks whose first line is a comment with a file's name."""
    texts = blocks(page, "jsonc") + blocks(page, "c")
    return {match[1]: text for text in texts if (match := re.match(r"// ([\w/]+\.\w+)\n", text))}


def save_command(name, text):
    return f"mkdir -p {Path(name).parent} && cat > {name} <<'END'\n{text}END"


def script_and_output(page):
    """The commands of its `console` blocks, with its files saved in their turn, and what they print."""
    names = {text: name for name, text in named_files(page).items()}
    script, output = [], []
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), flags=re.M | re.S):
        if text in names:
            script.append(save_command(names[text], text))
        for line in text.splitlines() if language == "console" else []:
            if line.startswith(PROMPT):
                script.append(line.removeprefix(PROMPT))
            else:
                output.append(line)
    return "\n".join(script), "\n".join(output)


def run_in(folder, script):
    """Runs it in bash, as in a checkout. Its servers take a free port, and nothing may complain."""
    port = free_port()
    wait = "until [ -e ready ]; do kill -0 $! || exit; sleep 0.02; done"
    start = rf"\1 --port {port} --ready-file ready & {wait}"
    script = re.sub(r"(orrery serve .*) &$", start, script, flags=re.M)
    script = script.replace("orrery console", "orrery console 127.0.0.1:2100")
    script = script.replace(":2100", f":{port}")
    (folder / "build").symlink_to(BUILD)
    (folder / "examples").symlink_to(EXAMPLES)
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["timeout", str(TIMEOUT), "bash", "-c", f"trap 'jobs -p | xargs -r kill' EXIT\n{script}"]
    environment = {**os.environ, "PATH": path, "HOME": str(folder), "PKG_CONFIG_PATH": str(BUILD)}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.stderr == "", result.stdout + result.stderr
    return result.stdout


def wording(output):
    """Without its spaces and figures, which depend on the engine and the machine."""
    return re.sub(r"\s", "", re.sub(f"{HASH}|{NUMBER}", "#", output))


def reads_as(output, printed):
    """Whether the output has the printed words. Three dots there stand for anything."""
    pattern = ".*".join(re.escape(wording(part)) for part in printed.split("..."))
    return re.fullmatch(pattern, wording(output)) is not None
