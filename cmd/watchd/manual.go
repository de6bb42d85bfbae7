package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// manualCommand serves the package's build, so the help leaves it out.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual FOLDER",
		Short:  "Write a manual page for each command",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			escapeMarkdown(root)
			return doc.GenManTree(root, &doc.GenManHeader{Source: "watchd", Manual: "watchd manual"}, args[0])
		},
	}
}

// The help is plain text, and the pages' generator reads it as Markdown.
var markdownEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "`", "")

func escapeMarkdown(cmd *cobra.Command) {
	paragraphs := strings.Split(cmd.Long, "\n\n")
	for i, text := range paragraphs {
		if strings.Contains("\n"+text, "\n  ") { // laid out in columns
			paragraphs[i] = "```\n" + text + "\n```"
		} else {
			paragraphs[i] = markdownEscaper.Replace(text)
		}
	}
	cmd.Long = strings.Join(paragraphs, "\n\n")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Usage = markdownEscaper.Replace(flag.Usage) })
	for _, child := range cmd.Commands() {
		escapeMarkdown(child)
	}
}
