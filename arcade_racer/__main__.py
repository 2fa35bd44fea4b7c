"""Entry point of `python -m arcade_racer`."""

from arcade_racer.cli import main

raise SystemExit(main())
