"""What the harness track gives you: the contract, tasks, tools, adapters and a service to deliver."""
