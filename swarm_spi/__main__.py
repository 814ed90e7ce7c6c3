from swarm_spi.cli import main

main()
