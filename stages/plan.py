"""Write down each stage's params, code and data, so that DVC can tell which to run."""

from m2ts.console import run_stage
from m2ts.pipeline.stage import write_plans

if __name__ == "__main__":
    run_stage(write_plans)
