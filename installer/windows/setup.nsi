; A per-user setup. It is written by hand because CPack's template asks for admin rights and writes more to the registry.
; Needs VERSION, TREE (the files), REMOVALS (the commands that delete them), ARTWORK (bitmaps and NVIDIA's terms) and
; OUTPUT. SIGN is optional.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma

!include MUI2.nsh
!include FileFunc.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\QueueScope"
!define CLASSES "Software\Classes"
!define FILE_TYPE "QueueScope.Recording"

Name "QueueScope"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\QueueScope"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"
BrandingText "QueueScope ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "QueueScope"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "QueueScope setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The QueueScope authors"

!ifdef SIGN
    !uninstfinalize '"${SIGN}" "%1"' = 0
    !finalize '"${SIGN}" "%1"' = 0
!endif

!define MUI_ICON "queuescope.ico"
!define MUI_UNICON "queuescope.ico"
!define MUI_HEADERIMAGE
!define MUI_HEADERIMAGE_RIGHT
!define MUI_HEADERIMAGE_BITMAP "${ARTWORK}/header.bmp"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${ARTWORK}/side.bmp"
!define MUI_PAGE_HEADER_TEXT "NVIDIA's terms"
!define MUI_PAGE_HEADER_SUBTEXT "QueueScope is free software. It brings NVIDIA's CUPTI, which is not."
!define MUI_LICENSEPAGE_TEXT_TOP "These terms apply to the files in the folder cupti."
!insertmacro MUI_PAGE_LICENSE "${ARTWORK}/NVIDIA-licence.txt"
!define MUI_PAGE_HEADER_TEXT "Install QueueScope"
!define MUI_PAGE_HEADER_SUBTEXT "It checks how an NVIDIA card copes with a program."
!define MUI_DIRECTORYPAGE_TEXT_TOP "QueueScope is installed for you alone. It needs no admin rights, changes no system setting and uses no network.$\r$\n$\r$\nIt is free software; the licences are installed in its doc folder."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenProgram
!define MUI_FINISHPAGE_RUN_TEXT "Open QueueScope"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "QueueScope will be removed. Your recordings are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be replaced or deleted, and half an upgrade would not work.
!macro RequireClosed program
    ${Do}
        ${IfNot} ${FileExists} "$INSTDIR\${program}"
            ${Break}
        ${EndIf}
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "QueueScope is running. Close it, then press Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro RemoveKit
    ${If} ${FileExists} "$INSTDIR\client-kit\queuescope-kit.txt"
        RMDir /r "$INSTDIR\client-kit"
    ${EndIf}
!macroend

!macro TellShellOfFileTypes
    System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

; A client kit is any folder beside the setup that holds the marker file.
Function InstallKit
    StrCpy $2 ""
    FindFirst $0 $1 "$EXEDIR\*"
    ${DoWhile} $1 != ""
        ${If} $1 != "."
        ${AndIf} $1 != ".."
        ${AndIf} ${FileExists} "$EXEDIR\$1\queuescope-kit.txt"
            ${If} $2 != ""
                MessageBox MB_ICONEXCLAMATION "Several client kits lie beside the setup, so none was installed. Keep only the newest, and run the setup again." /SD IDOK
                SetErrorLevel 2
                FindClose $0
                Return
            ${EndIf}
            StrCpy $2 "$EXEDIR\$1"
        ${EndIf}
        FindNext $0 $1
    ${Loop}
    FindClose $0
    ${If} $2 != ""
    ${AndIf} $2 != "$INSTDIR\client-kit"
        !insertmacro RemoveKit
        CreateDirectory "$INSTDIR\client-kit"
        CopyFiles /SILENT "$2\*" "$INSTDIR\client-kit"
    ${EndIf}
FunctionEnd

Function OpenProgram
    Exec '"$INSTDIR\queuescope-gui.exe"'
FunctionEnd

Section
    !insertmacro RequireClosed "queuescope-gui.exe"
    !insertmacro RequireClosed "queuescope.exe"
    ; The installed version knows its own files, some of which this one may no longer have.
    ReadRegStr $0 HKCU "${UNINSTALL_KEY}" "InstallLocation"
    ${If} $0 != ""
    ${AndIf} ${FileExists} "$0\uninstall-queuescope.exe"
        ExecWait '"$0\uninstall-queuescope.exe" /S /UPGRADE _?=$0'
        Delete "$0\uninstall-queuescope.exe"
        RMDir "$0"
    ${EndIf}

    SetOutPath "$INSTDIR"
    File /r "${TREE}/*"
    WriteUninstaller "$INSTDIR\uninstall-queuescope.exe"
    Call InstallKit
    CreateShortcut "$SMPROGRAMS\QueueScope.lnk" "$INSTDIR\queuescope-gui.exe" "--workbench"
    CreateShortcut "$SMPROGRAMS\QueueScope Check.lnk" "$INSTDIR\queuescope-gui.exe" "--check"

    WriteRegStr HKCU "${CLASSES}\.qscope" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "QueueScope recording"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "$INSTDIR\queuescope-gui.exe,0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"$INSTDIR\queuescope-gui.exe" "%1"'
    !insertmacro TellShellOfFileTypes

    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "QueueScope"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\queuescope-gui.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall-queuescope.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall-queuescope.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Section "Uninstall"
    !insertmacro RequireClosed "queuescope-gui.exe"
    !insertmacro RequireClosed "queuescope.exe"
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall-queuescope.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\QueueScope.lnk"
    Delete "$SMPROGRAMS\QueueScope Check.lnk"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    ; Another program may have taken the ending since.
    ReadRegStr $0 HKCU "${CLASSES}\.qscope" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "${CLASSES}\.qscope"
    ${EndIf}
    !insertmacro TellShellOfFileTypes

    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 "/UPGRADE" $1
    ${If} ${Errors}
        !insertmacro RemoveKit
        Delete "$DESKTOP\* (with QueueScope).lnk"
        RMDir "$INSTDIR"
        Delete "$LOCALAPPDATA\QueueScope\settings.ini"
        Delete "$LOCALAPPDATA\QueueScope\last-reset"
        Delete "$LOCALAPPDATA\QueueScope\gpu-*.lock"
        ; These two stay if there are unsaved recordings in them.
        RMDir "$LOCALAPPDATA\QueueScope\unsaved"
        RMDir "$LOCALAPPDATA\QueueScope"
    ${EndIf}
SectionEnd
