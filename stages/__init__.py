"""One command for each stage of dvc.yaml."""
