from agentcal_desktop.cli.main import main

main(prog_name="agentcal")
