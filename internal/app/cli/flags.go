package cli

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"probe/internal/base/fault"
	"probe/internal/tool"
)

// bindFlags gives each described field of a tool's input a flag. In a help tag, single quotes
// mark the word that stands for the value.
func bindFlags(flags *pflag.FlagSet, input any) {
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	for field, value := range reflect.ValueOf(input).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		help := tool.Placeholder.ReplaceAllString(field.Tag.Get("help"), "`$1`")
		if help == "" || field.Tag.Get("dashed") != "" || field.Tag.Get("flag") != "" {
			continue
		}
		switch target := value.Addr().Interface().(type) {
		case *bool:
			flags.BoolVar(target, name, false, help)
		case *tool.List:
			flags.StringArrayVar((*[]string)(target), name, nil, help)
		case **int:
			flags.Func(name, help, func(text string) error {
				n, err := strconv.Atoi(text)
				*target = &n
				if err != nil {
					return errors.New("it must be a whole number")
				}
				return nil
			})
		case interface{ Set(string) error }:
			flags.Func(name, help, target.Set)
		default:
			flags.StringVar(value.Addr().Convert(reflect.TypeFor[*string]()).Interface().(*string), name, "", help)
		}
	}
}

// bareArgument returns the field that takes a command's bare arguments, a *string or a *tool.List, and the word that stands for it.
func bareArgument(input any) (any, string) {
	for field, value := range reflect.ValueOf(input).Elem().Fields() {
		if word := field.Tag.Get("argument"); word != "" {
			return value.Addr().Interface(), word
		}
	}
	return nil, ""
}

func flagError(cmd *cobra.Command, err error) error {
	suggestion := ""
	if unknown := (*pflag.NotExistError)(nil); errors.As(err, &unknown) {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		suggestion = fault.Suggest("--"+unknown.GetSpecifiedName(), names)
	}
	return fault.New(fault.Usage, "%v.%s See `%s --help`.", err, suggestion, cmd.CommandPath())
}

// wantsJSON is decided before the flags are parsed, so that it holds for usage errors too.
func wantsJSON(args []string) bool {
	if dash := slices.Index(args, "--"); dash >= 0 {
		args = args[:dash]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
