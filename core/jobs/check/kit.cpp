#include "core/jobs/check/kit.hpp"

#include "core/base/platform/system_library.hpp"
#include "core/jobs/check/kit_zip.hpp"
#include "core/jobs/check/plan_json.hpp"
#include "core/model/kernel/description.hpp"
#include "core/model/kernel/module_image.hpp"
#include "core/store/files/output_file.hpp"

#include <QCoreApplication>
#include <QDir>
#include <QTemporaryDir>

namespace qs {
namespace {

constexpr const char* kPlan = "plan.json";

/// Everything goes into one flat folder, so that no path of the vendor's PC goes to the client.
class KitWriter {
public:
    explicit KitWriter(const QString& folder) : folder_(folder) {}

    std::string copy(const QString& source) {
        const QString name = QFileInfo(source).fileName();
        if (claim(name, QFileInfo(source).canonicalFilePath()) && !QFile::copy(source, folder_.filePath(name)))
            throw cannotWrite(folder_.filePath(name), "it could not be copied there");
        return name.toStdString();
    }

    std::string write(const QString& name, const Json& json) {
        claim(name, "rewritten " + QString::number(sources_.size()));
        writeWholeFile(folder_.filePath(name), json.dump(2) + "\n", false);
        return name.toStdString();
    }

    /// The marker lists the kit's files.
    void mark() const {
        writeWholeFile(folder_.filePath(kKitMarker),
                       "A QueueScope client kit. Keep this folder beside the QueueScope setup or program.\n" +
                           names_.join('\n').toStdString() + "\n",
                       false);
    }

private:
    bool claim(const QString& name, const QString& source) {
        // Windows does not tell upper from lower case.
        const auto [entry, fresh] = sources_.emplace(name.toLower(), source);
        if (entry->second != source || name.toLower() == kKitMarker)
            throw Error("Two files of the kit would both be called " + name.toStdString() + ". Rename one.");
        if (fresh)
            names_ << name;
        return fresh;
    }

    QDir folder_;
    std::map<QString, QString> sources_;
    QStringList names_;
};

Json rawJson(const QString& path) {
    return parseJsonObject(readSmallFile(path.toStdString()));
}

std::string addKernel(KitWriter& kit, const QString& path) {
    const KernelDescription description = readKernelDescription(path.toStdString());
    const auto copy = [&](const std::filesystem::path& file) {
        return kit.copy(QString::fromStdU16String(file.u16string()));
    };
    if (lowerCase(description.file.extension().string()) == ".cu")
        throw Error("A client has no compiler, so a kit cannot hold a .cu file. Build a .fatbin or .ptx with nvcc, and "
                    "name that.");
    // A wrong file or a misspelt entry would otherwise show only at the client's.
    checkModuleImage(readModuleFile(description), description);
    Json json = rawJson(path);
    json["file"] = copy(description.file);
    for (std::size_t index = 0; index < description.arguments.size(); ++index)
        if (description.arguments[index].source == KernelArgument::Source::File)
            json["args"][index]["file"] = copy(description.arguments[index].file);
    return kit.write(QFileInfo(path).fileName(), json);
}

void clearPlace(const QDir& folder, bool replace) {
    if (!folder.exists())
        return;
    const QStringList present = folder.entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    QFile marker(folder.filePath(kKitMarker));
    const QStringList listed =
        marker.open(QIODevice::ReadOnly) ? QString(marker.readAll()).split('\n') << kKitMarker : QStringList();
    marker.close();
    if (!std::ranges::all_of(present, [&](const QString& name) { return listed.contains(name); }))
        throw cannotWrite(folder.path(), "it holds files that are not a kit's. Choose a new folder");
    if (!present.isEmpty() && !replace)
        throw Error(QDir::toNativeSeparators(folder.path()).toStdString() +
                    " holds a kit already. Choose another folder, or add --force to replace it.");
    for (const QString& name : present)
        QFile::remove(folder.filePath(name));
}

/// `json` is the plan as its author wrote it.
void writeKit(const Plan& plan, Json json, const KitPlace& place) {
    const QString target = QDir::cleanPath(QFileInfo(place.path).absoluteFilePath());
    if (place.isZip() == place.setup.isEmpty())
        throw Error(place.isZip() ? "A zip also holds the setup, so name that too (--setup)."
                                  : "To send the setup with the kit, give a name that ends in .zip.");
    if (place.isZip() && !QFileInfo(place.setup).isFile())
        throw Error("The setup " + shownPath(place.setup) + " is no file.");
    if (place.isZip() && std::ranges::any_of(plan.inputs() << place.setup,
                                             [&](const QString& input) { return isSameFile(input, target); }))
        throw cannotWrite(target, "the kit is made from it");
    if (!place.isZip() && QFileInfo(target).isFile())
        throw cannotWrite(target, "it is a file");
    QTemporaryDir staging(target + "-XXXXXX");
    if (!staging.isValid())
        throw cannotWrite(target, staging.errorString());

    KitWriter kit(staging.path());
    if (!plan.settings.kernel.empty())
        json["kernel"] = addKernel(kit, QString::fromStdString(plan.settings.kernel));
    if (!plan.program.isEmpty() && plan.programIsInKit)
        json["program"] = kit.copy(plan.program);
    for (qsizetype index = 0; index < plan.files.size(); ++index)
        json["files"][static_cast<std::size_t>(index)] = kit.copy(plan.files[index]);
    kit.write(kPlan, json);
    kit.mark();

    if (place.isZip()) {
        zipKit(staging.path(), place.setup, target, place.replace);
        return;
    }
    clearPlace(target, place.replace);
    QDir().mkpath(target);
    for (const QString& name : QDir(staging.path()).entryList(QDir::Files | QDir::Hidden))
        if (!QFile::rename(staging.filePath(name), QDir(target).filePath(name)))
            throw cannotWrite(target, "its files could not be moved there");
}

} // namespace

void makeKit(const QString& planPath, const KitPlace& place) {
    const Plan plan = readPlan(planPath);
    writeKit(plan, rawJson(planPath), place);
}

void makeKit(const Plan& draft, const KitPlace& place) {
    const Json json = planJson(draft);
    writeKit(parsePlan(json, QDir::current().filesystemAbsolutePath()), json, place);
}

std::string kitInstructions(const KitPlace& place) {
    if (place.isZip())
        return "Made the kit. Send " + shownPath(place.path) + ", which holds the setup too.";
    return "Made the kit. Send the folder " + shownPath(place.path) +
           " together with the setup, or put it into the portable program's folder.";
}

std::optional<QString> findKitPlan() {
    std::optional<QString> found;
    for (const QFileInfo& entry :
         QDir(QCoreApplication::applicationDirPath()).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        const QDir folder(entry.filePath());
        if (folder.exists(kKitMarker) && std::exchange(found, folder.filePath(kPlan)))
            throw Error(
                "Several client kits lie beside QueueScope, so it cannot tell which to use. Keep only the newest.");
    }
    return found;
}

} // namespace qs
