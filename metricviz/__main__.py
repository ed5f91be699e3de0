import sys

from metricviz.cli import main

sys.exit(main())
