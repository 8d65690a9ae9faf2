import sys
from pathlib import Path

# The evaluators here import their siblings, as an adapter's file may.
sys.path.insert(0, str(Path(__file__).parent))
