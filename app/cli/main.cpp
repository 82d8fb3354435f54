#include "app/cli/commands.hpp"
#include "app/cli/completion.hpp"
#include "app/cli/fail_on.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/platform/process.hpp"
#include "core/base/version.hpp"
#include "core/jobs/experiments/experiment.hpp"
#include "core/jobs/tune/tune.hpp"
#include "core/model/settings/setting_table.hpp"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

#include <set>

namespace qs::cli {
namespace {

constexpr const char* kExitCodes =
    "Exit codes: 0 done, 1 at risk (check, watch, steer) or as --fail-on says, 2 bad input or file, 3 no usable GPU,\n"
    "4 refused by the guard, 5 timeout, fault or crash, 6 cannot tell (check, watch, steer), 130 interrupted.";

class Parser {
public:
    Parser() {
        app_.set_version_flag("--version", std::string("QueueScope ") + kVersion);
        app_.footer(kExitCodes);
        app_.require_subcommand(0, 1);

        addGpuCommands();
        addClientCommands();
        addRecordingCommands();
        const auto printCompletion = [this](const Arguments& arguments) {
            printResult(completionScript(app_, arguments.words.at(0)));
            return ExitCode::Done;
        };
        addWords(command("completion", "Print a script with which a shell completes these commands.", printCompletion),
                 "shell",
                 "One of:\n  bash: source <(queuescope completion bash)\n  powershell: queuescope completion "
                 "powershell | Out-String | Invoke-Expression",
                 1);
    }

    ExitCode run(int argc, char** argv) {
        try {
            // What follows -- is the watched program's, and must reach it untouched.
            char** const program = std::find(argv, argv + argc, std::string_view("--"));
            const bool watching =
                program + 1 < argv + argc && std::set<std::string_view>{"watch", "steer", "tune"}.contains(argv[1]);
            app_.parse(watching ? static_cast<int>(program - argv) + 2 : argc, argv);
            if (watching)
                arguments_.words.assign(program + 1, argv + argc);
        } catch (const CLI::Success& request) {
            return static_cast<ExitCode>(app_.exit(request));
        } catch (const CLI::ParseError& error) {
            for (const CLI::App* given : app_.get_subcommands())
                for (const CLI::Option* words : given->get_options(&CLI::Option::get_positional))
                    if (words->get_required() && std::cmp_less(words->count(), words->get_expected_min()))
                        throw Error(given->get_name() + " needs more. " + words->get_description());
            throw Error(error.what() + std::string(". See --help."));
        }
        if (app_.get_subcommands().empty()) {
            printResult(app_.help());
            return ExitCode::BadInput;
        }
        static_cast<void>(FailOn(arguments_.failOn));
        checkOutputs(arguments_);
        return actions_.at(app_.get_subcommands().front())(arguments_);
    }

private:
    using Action = std::function<ExitCode(const Arguments&)>;

    void addGpuCommands() {
        CLI::App& info = command("info", "Describe this PC, its GPU and its watchdog. Launches nothing.", infoCommand);
        addDevice(info);
        addJson(info);

        CLI::App& selfTest = command(
            "selftest", "Find out in under 30 s whether watching and steering work on this PC.", selfTestCommand);
        addDevice(selfTest);
        addJson(selfTest);

        CLI::App& run =
            job("run", "Run a workload under one setting (for 3 s by default) and report what it cost.", runCommand);
        for (const SettingSpec& spec : settingTable())
            if (!spec.internal)
                addSetting(run, spec);

        CLI::App& experiment =
            job("experiment", "Answer one question about this GPU, in under 30 s.", experimentCommand);
        std::string names = "One of:";
        for (const Experiment* each : experiments())
            names.append("\n  ").append(each->name).append(": ").append(each->question);
        addWords(experiment, "name", names, 1);
        addSetting(experiment, settingSpec("limit"));

        CLI::App& tune = job("tune", "Find the chunk size and sync mode to ship, in about 20 s.", tuneCommand);
        std::string goals = "Default: balanced.";
        for (const Goal goal : {Goal::Smooth, Goal::Balanced, Goal::Throughput})
            goals.append("\n  ").append(nameOf(goal)).append(": ").append(meaningOf(goal));
        addText(tune, "--goal", arguments_.goal, "NAME", goals.c_str());
        for (const char* key : {"workload", "kernel", "memory", "limit", "assume_preemption"})
            addSetting(tune, settingSpec(key));
        addWords(tune, "program", "A program of your own and its arguments, after --. It is started once.", -1)
            ->required(false);

        CLI::App& watch =
            job("watch", "Record an unchanged CUDA program: queuescope watch -- PROGRAM ARGS...", watchCommand);
        addWords(watch, "program", "The program and its arguments, after --. It cannot be guarded.", -1);
        addWhatIfs(watch);
        addRange(watch);
        addSteer();
    }

    void addSteer() {
        CLI::App& steer =
            job("steer", "Keep an unchanged CUDA program safe and thrifty: queuescope steer -- PROGRAM ARGS...",
                steerCommand);
        addWords(steer, "program", "The program and its arguments, after --.", -1)->required(false);
        for (const SettingSpec& spec : steeringTable())
            addSetting(steer, spec, arguments_.steering);
        addWhatIfs(steer);
        addRange(steer);
        addText(steer, "--save", arguments_.save, "FILE.json", "Write these settings to a file. It needs no program.");
        addText(steer, "--load", arguments_.load, "FILE.json",
                "Take the settings that are not given from such a file.");
        CLI::Option* noRecord = steer.add_flag("--no-record", arguments_.noRecord,
                                               "Record and judge nothing, and exit as the program does.");
        for (const char* other :
             {"--output", "--csv", "--details", "--json", "--json-out", "--fail-on", "--slower", "--range"})
            noRecord->excludes(other);
    }

    void addClientCommands() {
        CLI::App& check =
            job("check", "Check this PC in under a minute, and save one file to send back.", checkCommand);
        addText(check, "--plan", arguments_.plan, "FILE.json",
                "A vendor's plan. Default: the kit beside this program, or a general check.");
        check.add_flag("--allow-watch", arguments_.allowWatch, "Agree to the plan's program being started, unguarded.");
        check.add_flag("--shortcut", arguments_.shortcut,
                       "If the plan's program is safe when steered, make a desktop shortcut that starts it so.");
        CLI::App& kit =
            command("kit", "Write a plan and its files into a folder or a zip to send: queuescope kit PLAN.json DIR",
                    kitCommand);
        addWords(kit, "plan-and-folder", "The plan, then the folder or a name that ends in .zip.", 2);
        addText(kit, "--setup", arguments_.setup, "FILE", "The setup, to go into the zip with the kit.");
    }

    void addRecordingCommands() {
        CLI::App& show = command("show", "Print a recording's verdict and findings. Needs no GPU.", showCommand);
        addWords(show, "file", "A recording, or a trace from Nsight Systems or PyTorch.", 1);
        addDetails(show);
        addJson(show);
        addFailOn(show);
        addWhatIfs(show);
        addRange(show);

        CLI::App& compare =
            command("compare", "Set recordings, or one recording's settings, side by side.", compareCommand);
        addWords(compare, "files", "Recordings or traces. FILE#2 picks a segment.", -1);
        addCsv(compare);
        addJson(compare);
        addFailOn(compare);
        addWhatIfs(compare);

        CLI::App& exporter = command("export", "Write a recording as CSV, a trace or an HTML report.", exportCommand);
        addWords(exporter, "file", "A recording, or a trace from Nsight Systems or PyTorch.", 1);
        CLI::Option* csv = addCsv(exporter);
        exporter
            .add_flag("--launches", arguments_.launchRows,
                      "For an experiment, Tune or a check, write launches instead of its tables.")
            ->needs(csv);
        exporter
            .add_flag("--settings", arguments_.settingRows, "Write one row for each setting that was tried instead.")
            ->needs(csv)
            ->excludes("--launches");
        addText(exporter, "--trace", arguments_.trace, "FILE", "Write Chrome trace JSON, which Perfetto opens.");
        addText(exporter, "--html", arguments_.html, "FILE", "Write one self-contained page.");
        addFailOn(exporter);
        addWhatIfs(exporter);

        CLI::App& importer =
            command("import", "Keep a trace from Nsight Systems or PyTorch as a recording.", importCommand);
        addWords(importer, "file", "An .sqlite export or an .nsys-rep, or a .json or .json.gz trace.", 1);
        addText(importer, "-o,--output", arguments_.output, "FILE.qscope", "The recording to write.")->required();
        addDetails(importer);
        addJson(importer);
        addFailOn(importer);
    }

    /// A command that makes a recording.
    CLI::App& job(const char* name, const char* help, const Action& action) {
        CLI::App& added = command(name, help, action);
        addDevice(added);
        addText(added, "-o,--output", arguments_.output, "FILE.qscope", "Keep the recording.");
        addCsv(added);
        addDetails(added);
        addJson(added);
        addFailOn(added);
        return added;
    }

    CLI::App& command(const char* name, const char* help, const Action& action) {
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
                "cuda:0 (the default), another GPU, or sim:server, sim:desktop, sim:laptop or sim:modern.");
    }

    /// A count of -1 takes any number.
    CLI::Option* addWords(CLI::App& to, const char* name, const std::string& help, int count) {
        return to.add_option(name, arguments_.words, help)->required()->expected(count)->type_name("");
    }

    void addFailOn(CLI::App& to) {
        to.add_option("--fail-on", arguments_.failOn,
                      "Exit with code 1 on any of these verdicts and findings, such as at-risk,cannot-tell,queue-full. "
                      "The verdict under Windows counts too.")
            ->allow_extra_args(false)
            ->type_name("LIST");
    }

    void addWhatIfs(CLI::App& to) {
        addSetting(to, settingSpec("limit"));
        addSetting(to, settingSpec("assume_preemption"));
        addText(to, "--slower", arguments_.slower, "FACTOR", "Judge as if the card were this many times slower.");
    }

    void addRange(CLI::App& to) {
        addText(to, "--range", arguments_.range, "NAME", "Also give the figures of the NVTX range of this name.");
    }

    void addDetails(CLI::App& to) {
        to.add_flag("--details", arguments_.details, "Also print the code of every cure, and all figures and kernels.");
    }

    void addJson(CLI::App& to) {
        to.add_flag("--json", arguments_.json, "Print one JSON object instead of text.");
        addText(to, "--json-out", arguments_.jsonOut, "FILE", "Write that object to a file.");
    }

    CLI::Option* addCsv(CLI::App& to) {
        CLI::Option* csv =
            addText(to, "--csv", arguments_.csv, "FILE", "Write the launches, or the table of results, as CSV.");
        to.add_flag("--excel", arguments_.excel, "Write the CSV as a spreadsheet in your locale expects it.")
            ->needs(csv);
        return csv;
    }

    void addSetting(CLI::App& to, const SettingSpec& spec) { addSetting(to, spec, arguments_.settings); }

    static void addSetting(CLI::App& to, const SettingSpec& spec, std::map<std::string, std::string>& given) {
        const auto store = [&given, key = std::string(spec.key)](const std::string& text) { given[key] = text; };
        std::string help(spec.help);
        if (spec.kind == SettingSpec::Kind::Switch) {
            to.add_flag_callback(
                spec.flag(), [store] { store("on"); }, help);
            return;
        }
        if (spec.kind != SettingSpec::Kind::File)
            help += " Default: " + spec.format({}) + ".";
        for (const Choice& choice : spec.choices)
            help.append("\n  ").append(choice.name).append(": ").append(choice.meaning);
        constexpr std::array kTypeNames{"NAME", "", "N", "TIME", "TIME|N", "FILE.json", "N%"};
        to.add_option_function<std::string>(spec.flag(), store, help)
            ->type_name(kTypeNames.at(static_cast<std::size_t>(spec.kind)));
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
    reserveStandardStreams();
    surviveBrokenPipes();
    const QCoreApplication application(argc, argv);
    useUtf8Console();
    cli::catchInterrupts();
    try {
        return static_cast<int>(cli::Parser().run(argc, argv));
    } catch (const Error& error) {
        cli::printNote(std::string("queuescope: ") + error.what());
        return static_cast<int>(error.code());
    } catch (...) {
        cli::printNote(std::string("queuescope: ") + unexpectedError().what());
        return static_cast<int>(ExitCode::RunFailed);
    }
}
