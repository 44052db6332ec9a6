"""An ARD registry with bugs that can be switched on one at a time."""

import argparse
from contextlib import suppress

import bugs
from federation import Peer
from web import Registry


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="0 picks a free port")
    parser.add_argument(
        "--peer", type=Peer, metavar="BASE_URL", help="another registry"
    )
    parser.add_argument("--token", metavar="T", help="bearer token that clients need")
    parser.add_argument("--bug", metavar="NAME", help="bug to switch on")
    parser.add_argument(
        "--list-bugs", action="store_true", help="list the bugs and exit"
    )
    options = parser.parse_args()
    if options.list_bugs:
        for name, sentence in bugs.CATALOGUE.items():
            print(f"{name}\t{sentence}")
        return
    if options.bug is not None and options.bug not in bugs.CATALOGUE:
        parser.error(f"no bug is named {options.bug!r}; see --list-bugs")
    bugs.activate(options.bug)
    with Registry(options.port, options.peer, options.token) as registry:
        print(registry.base_url, flush=True)
        with suppress(KeyboardInterrupt):
            registry.serve_forever()


if __name__ == "__main__":
    main()
