from spade_logic.cli.main import run

run()
