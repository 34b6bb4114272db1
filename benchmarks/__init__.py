"""Speed, memory and quality, measured beside peers. Run each as `python -m benchmarks.NAME`."""
