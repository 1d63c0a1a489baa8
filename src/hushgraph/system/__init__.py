"""The machine: its disks, memory, threads and clusters. It knows no graph and no ε."""
