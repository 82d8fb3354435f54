#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/version.hpp"
#include "core/platform/process.hpp"
#include "core/settings/setting_table.hpp"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

namespace qs::cli {
namespace {

constexpr const char* kExitCodes = "Exit codes: 0 done, 2 bad input or file, 3 no usable GPU, 4 refused by the guard,\n"
                                   "5 timeout, fault or crash, 130 interrupted.";

class Parser {
public:
    Parser() {
        app_.set_version_flag("--version", std::string("QueueScope ") + kVersion);
        app_.footer(kExitCodes);
        app_.require_subcommand(0, 1);

        CLI::App& info = command("info", "Describe this PC, its GPU and its watchdog. Launches nothing.", infoCommand);
        addDevice(info);
        addJson(info);

        CLI::App& run = command("run", "Run a workload under one setting (for 3 s by default) and report what it cost.",
                                runCommand);
        addDevice(run);
        for (const SettingSpec& spec : settingTable())
            addSetting(run, spec);
        addText(run, "-o,--output", arguments_.output, "FILE.qscope", "Keep the recording.");
        addCsv(run);
        addJson(run);

        CLI::App& show = command("show", "Report on a recording. Needs no GPU.", showCommand);
        addInput(show);
        addJson(show);

        CLI::App& exporter = command("export", "Write a recording's launches as CSV.", exportCommand);
        addInput(exporter);
        addCsv(exporter)->required();
    }

    ExitCode run(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {
            return static_cast<ExitCode>(app_.exit(request));
        } catch (const CLI::ParseError& error) {
            throw Error(error.what() + std::string(". See --help."));
        }
        if (app_.get_subcommands().empty()) {
            printResult(app_.help());
            return ExitCode::BadInput;
        }
        checkOutputs(arguments_);
        return actions_.at(app_.get_subcommands().front())(arguments_);
    }

private:
    using Action = ExitCode (*)(const Arguments&);

    CLI::App& command(const char* name, const char* help, Action action) {
        CLI::App& added = *app_.add_subcommand(name, help);
        added.add_flag("--force", arguments_.force, "Replace output files that exist.");
        actions_[&added] = action;
        return added;
    }

    static CLI::Option* addText(CLI::App& to, const char* name, std::optional<std::string>& value, const char* type,
                                const char* help) {
        return to
            .add_option_function<std::string>(
                name, [&value](const std::string& text) { value = text; }, help)
            ->type_name(type);
    }

    void addDevice(CLI::App& to) {
        addText(to, "--device", arguments_.device, "DEVICE",
                "cuda:0 (the default), another GPU, or sim:server, sim:desktop or sim:laptop.");
    }

    void addInput(CLI::App& to) {
        to.add_option("file", arguments_.input, "A recording.")->required()->type_name("FILE.qscope");
    }

    void addJson(CLI::App& to) {
        to.add_flag("--json", arguments_.json, "Print one JSON object instead of text.");
        addText(to, "--json-out", arguments_.jsonOut, "FILE", "Write that object to a file.");
    }

    CLI::Option* addCsv(CLI::App& to) {
        CLI::Option* csv = addText(to, "--csv", arguments_.csv, "FILE", "Write one row for each launch.");
        to.add_flag("--excel", arguments_.excel, "Write the CSV as a spreadsheet in your locale expects it.")
            ->needs(csv);
        return csv;
    }

    void addSetting(CLI::App& to, const SettingSpec& spec) {
        const auto store = [this, key = std::string(spec.key)](const std::string& text) {
            arguments_.settings[key] = text;
        };
        std::string help(spec.help);
        if (spec.kind == SettingSpec::Kind::Switch) {
            to.add_flag_callback(
                spec.flag(), [store] { store("on"); }, help);
            return;
        }
        help += " Default: " + spec.format({}) + ".";
        for (const Choice& choice : spec.choices)
            help.append("\n  ").append(choice.name).append(": ").append(choice.meaning);
        const char* type = spec.kind == SettingSpec::Kind::Choice     ? "NAME"
                           : spec.kind == SettingSpec::Kind::Count    ? "N"
                           : spec.kind == SettingSpec::Kind::Duration ? "TIME"
                                                                      : "TIME|N";
        to.add_option_function<std::string>(spec.flag(), store, help)->type_name(type);
    }

    CLI::App app_{"Shows how CUDA launches queue up, what waiting costs, and how close the GPU watchdog is.",
                  "queuescope"};
    Arguments arguments_;
    std::map<const CLI::App*, Action> actions_;
};

} // namespace
} // namespace qs::cli

int main(int argc, char** argv) {
    using namespace qs;
    const QCoreApplication application(argc, argv);
    useUtf8Console();
    cli::catchInterrupts();
    try {
        return static_cast<int>(cli::Parser().run(argc, argv));
    } catch (const Error& error) {
        cli::printNote(std::string("queuescope: ") + error.what());
        return static_cast<int>(error.code());
    } catch (const std::exception& error) {
        cli::printNote(std::string("queuescope: unexpected error: ") + error.what());
        return static_cast<int>(ExitCode::RunFailed);
    }
}
