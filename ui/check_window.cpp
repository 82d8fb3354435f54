#include "ui/check_window.hpp"

#include "core/jobs/check/check.hpp"
#include "core/jobs/check/check_words.hpp"
#include "core/jobs/check/kit.hpp"
#include "core/jobs/check/shortcut.hpp"
#include "core/model/device/device_id.hpp"
#include "core/report/recording_text.hpp"
#include "ui/widgets/text_dialog.hpp"

#include <QApplication>
#include <QDesktopServices>
#include <QDir>
#include <QLabel>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QUrl>
#include <QVBoxLayout>

namespace qs::ui {
namespace {

QLabel* paragraph(const QString& text, const char* name = "") {
    QLabel* label = plainLabel(text, name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

} // namespace

CheckWindow::CheckWindow(const std::optional<QString>& planPath, std::string device, QString folder)
    : device_(std::move(device)), folder_(std::move(folder)), button_(new QPushButton("Check this PC")),
      shortcut_(new QPushButton("Make the desktop shortcut")), progress_(new QProgressBar),
      result_(new Banner("result", true)), steps_(paragraph({}, "steps")), afterwards_(new QWidget) {
    applyTheme(desktopIsDark());
    QString problem;
    try {
        parseDeviceId(device_);
        if (const auto path = planPath ? planPath : findKitPlan())
            plan_ = readPlan(*path);
    } catch (const Error& error) {
        problem = "This check cannot start. Tell whoever sent it: " + toQt(error.what());
    }
    layOut();
    result_->say(problem, &Theme::danger);
    button_->setEnabled(problem.isEmpty());
    timer_.setInterval(50ms);
    connect(&timer_, &QTimer::timeout, this, [this] { follow(); });
    connect(button_, &QPushButton::clicked, this, [this] { answer_ ? send() : press(); });
    connect(shortcut_, &QPushButton::clicked, this, [this] { makeShortcut(); });
}

void CheckWindow::layOut() {
    setWindowTitle("QueueScope Check");
    setWindowIcon(QIcon(":/queuescope.png"));
    QFont larger = font();
    larger.setPointSizeF(larger.pointSizeF() * 1.15);
    setFont(larger);
    QLabel* heading = paragraph(
        plan_.vendor.empty() ? "Graphics card check" : "Graphics card check for " + toQt(plan_.vendor), "heading");
    larger.setPointSizeF(larger.pointSizeF() * 1.5);
    heading->setFont(larger);
    button_->setObjectName("check");
    shortcut_->setObjectName("shortcut");
    shortcut_->hide();
    for (QPushButton* button : {button_, shortcut_}) {
        button->setProperty("primary", true);
        button->setMinimumHeight(46);
    }
    progress_->setAccessibleName("Progress");
    progress_->setRange(0, 100);
    progress_->hide();

    auto* read = new QPushButton("Read what is in the file");
    read->setObjectName("readFile");
    connect(read, &QPushButton::clicked, this, [this] {
        try {
            showText(*this, "What is in the file",
                     "This is all that the file holds, besides the times of single pieces of work. It has no names of "
                     "people, PCs or folders.",
                     toQt(recordingText(Recording(savedFile_), true)));
        } catch (const Error& error) {
            result_->say(toQt(error.what()), &Theme::danger);
        }
    });
    auto* again = new QPushButton("Check again");
    again->setObjectName("checkAgain");
    connect(again, &QPushButton::clicked, this, [this] { press(); });
    auto* row = new QHBoxLayout(afterwards_);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(read);
    row->addWidget(again);
    afterwards_->hide();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(28, 22, 28, 22);
    layout->setSpacing(14);
    layout->addWidget(heading);
    if (device_.starts_with("sim:")) {
        auto* simulated = new Banner("simulated");
        layout->addWidget(simulated);
        simulated->say("Simulated PC: the result says nothing about this computer.", &Theme::warning);
    }
    if (!plan_.message.empty())
        layout->addWidget(paragraph(toQt(plan_.message), "message"));
    layout->addWidget(paragraph("The check takes less than a minute. It changes nothing on this PC and sends nothing: "
                                "it only saves one file, which you can read first."));
    for (QWidget* widget : std::initializer_list<QWidget*>{button_, progress_, result_, shortcut_, steps_, afterwards_})
        layout->addWidget(widget);
    layout->addStretch();
    resize(640, 640);
}

void CheckWindow::press() {
    if (session_) {
        // The second half of a double click lands on what has just become Stop.
        if (sinceStart_.hasExpired(QApplication::doubleClickInterval()))
            session_->stop();
        return;
    }
    question_.answer.reset();
    const auto job = [this](Lab& lab) {
        runCheck(lab, plan_, [&](const std::string& warning) {
            std::unique_lock lock(question_.mutex);
            question_.warning = warning;
            while (!question_.answer && !lab.control().stopped()) {
                lock.unlock();
                std::this_thread::sleep_for(20ms);
                lock.lock();
            }
            return question_.answer.value_or(false);
        });
    };
    try {
        session_ = std::make_unique<Session>(device_, EngineOptions{}, job, newCheckPath(folder_), false);
    } catch (const Error& error) {
        result_->say(toQt(error.what()), &Theme::danger);
        return;
    }
    sinceStart_.start();
    answer_.reset();
    shortcut_->hide();
    button_->setText("Stop");
    result_->say({});
    steps_->clear();
    afterwards_->hide();
    progress_->show();
    timer_.start();
}

void CheckWindow::follow() {
    progress_->setValue(static_cast<int>(100 * session_->status().share));
    std::unique_lock lock(question_.mutex);
    const auto warning = std::exchange(question_.warning, std::nullopt);
    lock.unlock();
    if (warning)
        askForConsent(*warning);
    else if (session_->finished())
        showResult();
}

void CheckWindow::askForConsent(const std::string& warning) {
    auto* box = new QMessageBox(QMessageBox::Warning, "One more step", toQt(warning), QMessageBox::NoButton, this);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* agree = box->addButton("Start the program", QMessageBox::AcceptRole);
    box->setDefaultButton(box->addButton("Skip this step", QMessageBox::RejectRole));
    connect(box, &QMessageBox::finished, this, [this, box, agree] {
        const std::scoped_lock lock(question_.mutex);
        question_.answer = box->clickedButton() == agree;
    });
    box->open();
}

void CheckWindow::showResult() {
    timer_.stop();
    progress_->hide();
    button_->setText("Check again");
    const std::unique_ptr<Session> session = std::move(session_);
    const std::vector<Report> reports = session->status().reports;
    const auto report = std::ranges::find(reports, kCheckReport, &Report::id);
    if (report == reports.end()) {
        result_->say("The result could not be saved. " + toQt(session->problem() ? session->problem()->what() : ""),
                     &Theme::danger);
        return;
    }
    savedFile_ = session->run()->unlocked().path;
    result_->say(toQt(report->sentence),
                 Banner::colourOf(report->verdict.value_or(Verdict::CannotTell), report->withCaveat));
    QString steps = "What you can do now:";
    for (const std::string& note : report->steps)
        steps += "\n• " + toQt(note);
    steps_->setText(steps + "\n\nThe file is " + QDir::toNativeSeparators(savedFile_));
    afterwards_->show();
    answer_ = *report;
    button_->setText(plan_.vendor.empty() ? "Send the result…"
                                          : "Send the result to " + toQt(plan_.vendor).replace('&', "&&") + "…");
    shortcut_->setVisible(report->programAdvice.has_value());
}

void CheckWindow::send() {
    QDesktopServices::openUrl(QUrl::fromLocalFile(QFileInfo(savedFile_).absolutePath()));
    QDesktopServices::openUrl(mailDraft(*answer_, plan_, savedFile_));
}

void CheckWindow::makeShortcut() try {
    steps_->setText("The shortcut \"" + QFileInfo(makeSteeringShortcut(plan_)).completeBaseName() +
                    "\" is on your desktop.\n\n" + steps_->text());
    shortcut_->hide();
} catch (const Error& error) {
    steps_->setText(toQt(error.what()) + "\n\n" + steps_->text());
}

} // namespace qs::ui
