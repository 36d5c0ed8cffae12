#include <algorithm>
#include <filesystem>
#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

Json tables_json(const RunResult& result) {
  Json document = Json::object();
  for (const auto& [name, table] : result.tables) {
    Json& columns = document[name] = Json::object();
    for (const Column& column : table.columns()) columns[column.name] = table[column.name];
  }
  return document;
}

/// A single row reads best as a column.
std::string shown(const Table& table, const Arguments& arguments) {
  if (table.rows() != 1) return preview(table, arguments, 6);
  std::vector<std::vector<std::string>> rows;
  for (const Column& column : table.columns())
    rows.push_back({column.name, format_quantity(table[column.name].front(), column.unit)});
  return grid(rows);
}

/// Several tables go to as many files, each with its name after that of `-o`.
void write_files(const Model& model, const RunResult& result, const Arguments& arguments) {
  const std::filesystem::path given = arguments.output;
  std::vector<Arguments> files(result.tables.size(), arguments);
  for (std::size_t k = 0; k < files.size() && files.size() > 1; ++k) {
    const std::string name =
        given.stem().string() + "-" + result.tables[k].name + given.extension().string();
    files[k].output = (given.parent_path() / name).string();
    check_output(files[k], model.files(), {".csv", ".txt"});
  }
  for (std::size_t k = 0; k < files.size(); ++k) write_table(result.tables[k].table, files[k]);
}

}  // namespace

Status run_all(const Arguments& arguments) {
  RunOptions options;
  if (arguments.seed) options.seed = parse_count(*arguments.seed, "--seed");
  const Model model = open_model(arguments, {".csv", ".txt", ".json"});
  const RunResult result = with_progress(options.progress, [&] { return run(model, options); });
  print(result.diagnostics);
  if (extension(arguments) == ".json") {
    write_text(dump(tables_json(result)), arguments);
  } else if (to_file(arguments)) {
    write_files(model, result, arguments);
  }
  if (wants_summary(arguments)) std::cout << heading(model.title());
  for (const auto& [name, table] : result.tables) {
    const char* const gap = &name == &result.tables.front().name ? "" : "\n";
    if (wants_summary(arguments)) {
      std::cout << gap << name << ":\n" << shown(table, arguments);
    } else if (!to_file(arguments)) {
      std::cout << gap << "# " << name << '\n';
      write_table(table, arguments);
    }
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
