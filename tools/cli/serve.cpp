#include "serve.hpp"

namespace galvo::cli {

Status run_serve(workbench::ServeOptions options) {
  options.run_command = [](std::vector<std::string> words) {
    words.insert(words.begin(), "galvo");
    std::vector<char*> pointers;
    pointers.reserve(words.size());
    for (std::string& word : words) pointers.push_back(word.data());
    return run_program(static_cast<int>(pointers.size()), pointers.data(), {});
  };
  workbench::serve(options);
}

}  // namespace galvo::cli
