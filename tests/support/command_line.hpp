#pragma once

#include <sys/wait.h>

#include <cstdlib>

#include "support/models.hpp"

namespace galvo::test {

class CommandLine : public testing::Test {
 protected:
  CommandLine() {
    folder.write("rc.xml", R"x(<netlist>
        <voltage-source name="V" nodes="in 0" value="4"/> <resistor name="R" nodes="in a" value="1"/>
        <resistor name="R2" nodes="a 0" value="3"/> <probe name="out" value="v(a)"/></netlist>)x");
    folder.write("tank.xml", R"x(<netlist>
        <capacitor name="C" nodes="a 0" value="1" v0="1"/> <inductor name="L" nodes="a 0" value="1"/></netlist>)x");
    folder.write("old.csv", "earlier");
  }

  /// Runs a shell line in the folder, where `$G` is galvo and `$N` the model library, and returns
  /// its exit status.
  int shell(const std::string& line) {
    const std::string command = "cd '" + folder.path().string() +
                                "' && G='" GALVO_PROGRAM "' && N='" GALVO_ROOT "/netlists' && (" +
                                line + ") >out 2>err </dev/null";
    // There is one thread, and these tests mean to use the shell as a user does.
    // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor)
    const int status = std::system(command.c_str());
    out = folder.read("out");
    err = folder.read("err");
    return WEXITSTATUS(status);
  }

  Folder folder;
  std::string out;
  std::string err;
};

}  // namespace galvo::test
