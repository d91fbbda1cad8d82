from iriis.cli import main

main()
