import sys

from pathviz.cli.main import main

sys.exit(main())
