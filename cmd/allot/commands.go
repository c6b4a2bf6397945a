package main

// planCommands are those of docs/cli.md. Only the flags that say where the
// server is have variables: one left in the environment must not prune a plan.
type planCommands struct {
	Export exportCommand `cmd:"" group:"With a running server:" help:"Print a cluster's plan as a plan file."`
	Apply  applyCommand  `cmd:"" group:"With a running server:" help:"Save a plan file as a cluster's plan, or show what that would change."`
	Queues queuesCommand `cmd:"" group:"With a running server:" help:"List queues, with their use and effective capacity."`
	Jobs   jobsCommand   `cmd:"" group:"With a running server:" help:"List jobs, follow one, or stop, hold, release or rank it."`
	Usage  usageCommand  `cmd:"" group:"With a running server:" help:"Report use over time, and GPU-hours."`

	Statement statementCommand `cmd:"" group:"With a running server:" help:"Print a month's hours and costs."`

	Check   checkCommand   `cmd:"" group:"Without a server:" help:"Run the rules on a plan file, for a list of nodes."`
	Replay  replayCommand  `cmd:"" group:"Without a server:" help:"Run past jobs under a plan file, on a model of Kueue."`
	Convert convertCommand `cmd:"" group:"Without a server:" help:"Turn a scheduler's files into a plan file, or into another scheduler's."`

	ResetPassword resetPasswordCommand `cmd:"" help:"Give a user a new password, straight in the database."`
}
