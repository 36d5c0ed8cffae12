#include "grammar.hpp"

#include "grammar_builder.hpp"
#include "serve.hpp"
#include "synopsis.hpp"

namespace galvo::cli {
namespace {

Synopsis synopsis_of(const CLI::App& app) {
  Synopsis commands;
  for (const CLI::App* sub : app.get_subcommands({})) {
    commands.push_back({sub->get_name(), sub->get_description(), sub->get_footer(), {}});
    for (const CLI::Option* option : sub->get_options()) {
      OptionSynopsis own{.value = option->get_positional()         ? option->get_name()
                                  : option->get_expected_min() > 0 ? option->get_type_name()
                                                                   : "",
                         .summary = option->get_description()};
      for (const std::string& letter : option->get_snames()) own.flags.push_back("-" + letter);
      for (const std::string& word : option->get_lnames()) own.flags.push_back("--" + word);
      // A choice is described as ":{one,other}".
      if (const std::string type = option->get_type_name(); type.starts_with(":{"))
        own.choices = CLI::detail::split(type.substr(2, type.size() - 3), ',');
      commands.back().options.push_back(std::move(own));
    }
  }
  return commands;
}

}  // namespace

void Grammar::add_all() {
  app_.set_version_flag("--version", "galvo " + std::string(version()));
  app_.require_subcommand(0, 1);
  app_.footer(R"(Examples:
  galvo simulate netlists/darsonval.xml
  galvo equations netlists/double-pendulum.xml
  galvo steady netlists/dc-motor.xml --set U=24V
  galvo ac netlists/ladder-filter.xml --from 100 --to 100k -o response.csv

'galvo COMMAND --help' shows a command's options.
Exit status: 0 done; 1 the solver failed; 2 bad usage, input or model; 3 written, but not sure.)");
  add("check", "What a model is made of, and whether it is well posed", run_check,
      R"(  galvo check netlists/darsonval.xml
  galvo check netlists/line.xml --set N=100 -o structure.json)");
  add_simulate();
  add_periodic();
  add_steady();
  add_run_all();
  add_ac();
  add_noise();
  add_modes();
  add_state_space();
  add_margins();
  add_sweep();
  add_sensitivity();
  add_seek();
  add_fit();
  add_ladder();
  add_kinematics();
  add_equations();
  add_transfer();
  add_convert();
  add_activity();
  add_pictures();
  add_serve();
  add_aids();
  for (const char* name :
       {"simulate", "steady", "ac", "noise", "modes", "statespace", "margins", "sweep",
        "sensitivity", "seek", "fit", "equations", "transfer", "report"}) {
    several(*app_.get_subcommand(name), "--about", arguments_.about, "NAME=VALUE",
            "Fix a coordinate or a node's displacement in the steady state; may repeat");
  }
  for (const char* name :
       {"ac", "modes", "statespace", "margins", "sweep", "sensitivity", "seek", "transfer"}) {
    app_.get_subcommand(name)
        ->add_option("--loop", arguments_.loop,
                     "Make the probe 'loop' the gain round this signal or controlled source")
        ->type_name("NAME");
  }
}

CLI::App& Grammar::add_bare(const char* name, const char* summary, const Command& command,
                            const char* examples) {
  CLI::App& sub = *app_.add_subcommand(name, summary);
  sub.callback([&chosen = chosen_, command] { chosen = command; });
  sub.footer(std::string("Examples:\n") + examples);
  sub.add_option("-o,--output", arguments_.output,
                 "Where to write; the extension picks the format, and - is standard output")
      ->type_name("FILE");
  return sub;
}

CLI::App& Grammar::add(const char* name, const char* summary, const Command& command,
                       const char* examples) {
  CLI::App& sub = add_bare(name, summary, command, examples);
  sub.add_option("FILE", arguments_.file, "The netlist, bond graph or SPICE deck")
      ->required()
      ->type_name("");
  several(sub, "--set", arguments_.set, "NAME=VALUE",
          "Set a parameter, a part's value, or PART.ATTRIBUTE; may repeat");
  several(sub, "--probe", arguments_.probes, "NAME=EXPRESSION",
          "Record this in place of the file's probes; may repeat");
  return sub;
}

CLI::Option* Grammar::text(CLI::App& sub, const char* flag, std::optional<std::string>& value,
                           const char* type, const char* summary) {
  return sub
      .add_option_function<std::string>(
          flag, [&value](const std::string& given) { value = given; }, summary)
      ->type_name(type);
}

CLI::Option* Grammar::several(CLI::App& sub, const char* flag, std::vector<std::string>& values,
                              const char* type, const char* summary) {
  return sub.add_option(flag, values, summary)->type_name(type)->allow_extra_args(false);
}

void Grammar::add_pictures() {
  CLI::App& draw =
      add("draw", "A schematic, a bond graph or a block diagram, laid out for you", run_draw,
          R"(  galvo draw netlists/loudspeaker.xml -o schematic.svg
  galvo draw netlists/loudspeaker.xml --bondgraph -o bonds.tex
  galvo draw netlists/loudspeaker.xml --blocks -o blocks.svg

The formats are .svg, .png and .pdf; .dot, but not for blocks; and .tex, which is TikZ or circuitikz.)");
  auto* graph = draw.add_flag("--bondgraph", arguments_.bond_graph, "Draw the bond graph");
  draw.add_flag("--numbered", arguments_.numbered,
                "Number its bonds, as 'equations --states --steps' does")
      ->needs(graph);
  draw.add_flag("--open", arguments_.open, "Show what is inside instances, and all of a repeat");
  draw.add_flag("--symbols", arguments_.symbols, "Show values as symbols, and not as numbers")
      ->excludes(graph);
  draw.add_flag("--blocks", arguments_.blocks, "Draw the block diagram of the causal bond graph")
      ->excludes(graph);
  CLI::App& sub = add("report", "One web page with diagrams, equations, plots and an animation",
                      run_report, "  galvo report netlists/darsonval-voltage.xml -o meter.html");
  text(sub, "--stop", arguments_.stop, "TIME", "When the run ends, such as 3ms");
  add_input(sub, "The source of the frequency response, if there are several");
}

void Grammar::add_serve() {
  const auto options = std::make_shared<workbench::ServeOptions>();
  CLI::App& sub = add_bare(
      "serve", "A workbench in the browser: draw a model, and see its results as you go",
      [options](const Arguments&) { return run_serve(*options); },
      "  galvo serve\n  galvo serve netlists/loudspeaker.xml");
  sub.remove_option(sub.get_option("--output"));
  sub.add_option("FILE", options->file, "The model to open, under this folder")->type_name("");
  const auto number = [&](const char* flag, auto& value, const char* type, int least, int most,
                          const char* summary) {
    sub.add_option(flag, value, summary)
        ->type_name(type)
        ->check(CLI::Range(least, most).description(""));
  };
  number("--port", options->port, "N", 0, 65'535, "Listen on this port; 0 picks a free one");
  sub.add_flag("--no-browser", options->no_browser, "Only print the address");
  number("--time-limit", options->time_limit, "SECONDS", 1, 1'000'000,
         "End a run that takes longer; 300 by default");
  number("--memory-limit", options->memory_limit, "MB", 100, 100'000'000,
         "End a run that needs more; 4000 by default");
}

void Grammar::add_aids() {
  add_bare("new", "A netlist to start from, or a list of them", run_new,
           "  galvo new\n  galvo new loudspeaker -o woofer.xml")
      .add_option("NAME", arguments_.file, "Which one")
      ->type_name("");
  add_bare("parts", "A part's law, attributes and units, or a list of parts", run_parts,
           "  galvo parts\n  galvo parts galvanometer")
      .add_option("TAG", arguments_.file, "Which one")
      ->type_name("");
  add_bare("schema", "An XSD, with which an editor completes and checks netlists", run_schema,
           "  galvo schema -o netlist.xsd");
  const auto complete = [&app = app_](const Arguments& given) {
    check_output(given, {}, {"." + given.shell, ".sh"});
    write_text(completion_script(synopsis_of(app), given.shell), given);
    return Done;
  };
  choice(add_bare("completion", "A script with which a shell completes commands and options",
                  complete, "  galvo completion bash -o galvo.bash"),
         "SHELL", arguments_.shell, {"bash", "zsh", "fish"}, "Which shell")
      ->required();
  const auto manual = [&app = app_](const Arguments& given) {
    check_output(given, {}, {".1"});
    write_text(manual_page(synopsis_of(app)), given);
    return Done;
  };
  add_bare("man", "The manual page, in roff", manual, "  galvo man -o galvo.1");
}

void add_commands(CLI::App& app, Invocation& typed) { Grammar(app, typed).add_all(); }

}  // namespace galvo::cli
