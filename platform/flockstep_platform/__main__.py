from flockstep_platform.cli import main

main()
