#include "core/jobs/check/plan.hpp"

#include "core/base/resource.hpp"
#include "core/jobs/check/plan_json.hpp"
#include "core/model/kernel/description.hpp"
#include "core/model/settings/setting_table.hpp"

#include <QDir>
#include <QRegularExpression>

namespace qs {
namespace {

constexpr std::array kShippedSettings{"workload", "chunk", "sync", "sync_every", "ahead"};

QString toQString(const std::filesystem::path& path) {
    return QDir::fromNativeSeparators(QString::fromStdU16String(path.u16string()));
}

/// A number and its text mean the same: 4096 and "4096".
void readSetting(JsonFields& fields, const std::string& key, Settings& settings) {
    if (!fields.has(key))
        return;
    const Json& value = fields.value(key);
    try {
        settingSpec(key).parse(value.is_string()   ? value.get<std::string>()
                               : value.is_number() ? std::to_string(fields.count(key, 0, kMostItems))
                                                   : value.dump(),
                               settings);
    } catch (const Error& error) {
        fields.reject(key, std::string("is wrong: ") + error.what());
    }
}

QStringList readTexts(JsonFields& fields, const std::string& key) {
    QStringList texts;
    if (!fields.has(key))
        return texts;
    const Json& list = fields.value(key);
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), [](const Json& entry) { return entry.is_string(); }))
        fields.reject(key, "must be a list of texts in quotes");
    for (const Json& entry : list)
        texts << QString::fromStdString(entry.get<std::string>());
    return texts;
}

const QRegularExpression& variableName() {
    static const QRegularExpression name(R"(%([A-Za-z_][\w()]*)%)");
    return name;
}

void readProgram(JsonFields& fields, const std::filesystem::path& folder, Plan& plan) {
    // An absolute path is on the client's PC, so it need not exist on this one.
    const QString typed = QString::fromStdString(fields.name("program", 1000)).replace('\\', '/');
    plan.programIsInKit =
        !typed.startsWith('/') && typed.mid(1, 2) != ":/" && variableName().match(typed).capturedStart() != 0;
    plan.program = plan.programIsInKit ? toQString(fields.existingFile("program", folder)) : typed;
    plan.arguments = readTexts(fields, "args");
    plan.steer = fields.has("steer") && fields.flag("steer");
    if (fields.has("shortcut_args") && !plan.steer)
        fields.reject("shortcut_args", R"(needs "steer": true)");
    if (fields.has("shortcut_args"))
        plan.shortcutArguments = readTexts(fields, "shortcut_args");
}

} // namespace

Plan parsePlan(const Json& json, const std::filesystem::path& folder) {
    JsonFields fields(json);
    fields.checkFormat(1);
    Plan plan;
    plan.folder = toQString(folder);
    for (auto [key, text, longest] : {std::tuple{"vendor", &plan.vendor, 100U}, {"send_to", &plan.sendTo, 200U}})
        if (fields.has(key))
            *text = fields.name(key, longest);
    for (auto [key, text] : {std::pair{"message", &plan.message}, {"meanwhile", &plan.meanwhile}}) {
        *text = fields.has(key) ? fields.text(key) : "";
        if (text->size() > 2000)
            fields.reject(key, "must be at most 2000 characters");
    }
    if (json.count("workload") + json.count("kernel") + json.count("program") != 1)
        throw Error(R"(it must name exactly one of "workload", "kernel" and "program")");

    plan.ownWork = true;
    if (fields.has("program")) {
        readProgram(fields, folder, plan);
    } else {
        fields.value("chunk");
        for (const char* key : kShippedSettings)
            readSetting(fields, key, plan.settings);
        // That is what a plain loop of launches does.
        if (!fields.has("sync") && !fields.has("sync_every") && !fields.has("ahead"))
            plan.settings.syncEvery.reset();
    }
    if (fields.has("kernel")) {
        plan.settings.kernel = toQString(fields.existingFile("kernel", folder)).toStdString();
        readKernelDescription(plan.settings.kernel);
    }
    for (const QString& file : readTexts(fields, "files")) {
        const Json entry{{"files", file.toStdString()}};
        plan.files << toQString(JsonFields(entry).existingFile("files", folder));
    }
    fields.rejectUnread();
    return plan;
}

Json planJson(const Plan& plan) {
    Json json = Json::object();
    for (const auto& [key, text] : {std::pair{"vendor", &plan.vendor},
                                    {"message", &plan.message},
                                    {"send_to", &plan.sendTo},
                                    {"meanwhile", &plan.meanwhile}})
        if (!trimmed(*text).empty())
            json[key] = *text;
    for (const QString& file : plan.files)
        json["files"].push_back(file.toStdString());

    if (!plan.program.isEmpty()) {
        json["program"] = plan.program.toStdString();
        for (const QString& argument : plan.arguments)
            json["args"].push_back(argument.toStdString());
        if (plan.steer)
            json["steer"] = true;
        if (plan.shortcutArguments)
            json["shortcut_args"] = Json::array();
        for (const QString& argument : plan.shortcutArguments.value_or(QStringList()))
            json["shortcut_args"].push_back(argument.toStdString());
        return json;
    }
    for (const char* key : kShippedSettings)
        json[key] = settingSpec(key).format(plan.settings);
    if (!plan.settings.kernel.empty()) {
        json.erase("workload");
        json["kernel"] = plan.settings.kernel;
    }
    return json;
}

QStringList kernelInputs(const std::string& description) {
    QStringList inputs{QString::fromStdString(description)};
    for (const std::filesystem::path& file : readKernelDescription(description).files())
        inputs << toQString(file);
    return inputs;
}

QString Plan::programOnThisPc() const {
    QString path = program;
    for (auto matches = variableName().globalMatch(programIsInKit ? QString() : program); matches.hasNext();) {
        const QRegularExpressionMatch match = matches.next();
        path.replace(match.captured(), qEnvironmentVariable(qPrintable(match.captured(1)), match.captured()));
    }
    return QDir::fromNativeSeparators(path);
}

QStringList Plan::inputs() const {
    return QStringList{program} + files + (settings.kernel.empty() ? QStringList() : kernelInputs(settings.kernel));
}

Plan readPlan(const QString& path) {
    return readJsonFile(path.toStdString(),
                        [&](const Json& json) { return parsePlan(json, QFileInfo(path).filesystemAbsolutePath()); });
}

Plan defaultPlan() {
    Plan plan = parsePlan(parseJsonObject(resource("default-plan.json")), {});
    plan.ownWork = false;
    return plan;
}

} // namespace qs
