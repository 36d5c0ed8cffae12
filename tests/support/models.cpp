#include "support/models.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace galvo::test {

Model model(const std::string& elements, const LoadOptions& options) {
  return parse("<netlist>" + elements + "</netlist>", options);
}

Model shipped(const std::string& name, const LoadOptions& options) {
  return load(GALVO_ROOT "/netlists/" + name + ".xml", options);
}

std::uint32_t setting(const char* name, std::uint32_t usual) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return text == nullptr ? usual : static_cast<std::uint32_t>(std::stoul(text));
}

Table run(const std::string& elements, double stop, std::size_t points) {
  const auto result = simulate(model(elements), {.stop = stop, .points = points});
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  return result.table;
}

double steady_value(const std::string& elements, const std::string& probe) {
  const auto result = steady(model(elements, {.probes = {{"p", probe}}}));
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  return result.table["p"].front();
}

void expect_follows(const Table& table, const std::string& column,
                    const std::function<double(double)>& exact, double tolerance) {
  const auto times = table["t"];
  const auto values = table[column];
  double peak = 0;
  for (const double t : times) peak = std::max(peak, std::abs(exact(t)));
  for (std::size_t row = 0; row < times.size(); ++row) {
    ASSERT_NEAR(values[row], exact(times[row]), tolerance * peak)
        << column << " at t = " << times[row];
  }
}

std::string refusal(const std::string& elements, const LoadOptions& options) {
  return error_of([&] { static_cast<void>(simulate(model(elements, options), {.stop = 1})); });
}

std::string text_of(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const auto& diagnostic : diagnostics) text += to_string(diagnostic);
  return text;
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "galvo-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Folder::write(const std::string& name, const std::string& bytes) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string Folder::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace galvo::test
