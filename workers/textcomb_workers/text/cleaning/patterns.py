"""The regular expressions of the cleaning rules. `spans.py` says how they differ from Python's."""

# Within a line
_IN_LINK = r"""(?:[^\s<>"|\]}\x80-\xff]|[\xc3-\xdf][\x80-\xbf])"""  # CJK text follows a link without a space
_LINK_END = r"[\w/=#\x80-\xbf]"
LINK = (
    rf"(?i)\b((https?|ftp)://|www\d?\.|mailto:|([a-z0-9-]+\.)+(com|org|net|edu|gov|info|app|co|io|ly|gl|be|me|"
    rf"tv|eu|us|uk|de|fr|es|it|nl|pl|ru|br|jp|cn|ca|au|example)/){_IN_LINK}*{_LINK_END}"
)
ADDRESS = r"\w[\w.+%'-]*@[\w-]+(\.[\w-]+)*\.[a-zA-Z]{2,}\b"
HANDLE = (
    r"(\bRT )?\B@(\w|[\xc3-\xdf][\x80-\xbf])+(\.\w+)*|<@[!&]?\w+(\|[^>]*)?>|\[~[^\]\s]+\]|(^| )/?u/[\w-]{3,}"
)
# Jira's and BBCode's tags, what mail programs leave of a picture, and Excel's carriage return
MARKUP = (
    r"(?i)\{(code|noformat|quote|color|panel)(:[^}]*)?\}|^h[1-6]\. |^```\w*$|_x000d_"
    r"|![^!|]+\.(png|jpe?g|gif)(\|[^!]*)?!|\[(cid|image):[^\]]*\]"
    r"|\[/?(quote|code|url|img|color|size|font|list|spoiler|b|i|u)(=[^\]]*)?\]"
)
FRAME = r"\bat [\w$/]+(\.[\w$<>/]+)+\([\w$ .]*(:\d+)?\)"
COPYRIGHT = r"(Copyright )?©\s?(Copyright|(19|20)\d\d).{0,160}$"
DEVICE_ENDING = r"(Sent from my iP|Get Outlook for )\w+\.?$"

# Within a row. A block that is never closed runs to the end.
CODE_BLOCK = (
    r"(?s)```.*?(```|$)|\{code[:}].*?(\{code\}|$)|\{noformat[:}].*?(\{noformat\}|$)|\[code\].*?(\[/code\]|$)"
)
QUOTE_BLOCK = r"(?is)\{quote\}.*?(\{quote\}|$)|\[quote(=[^\]]*)?\].*?(\[/quote\](\s*\[/quote\])*|$)"

# Whole lines
PLACEHOLDER = (
    r"(?i)^([\[<(*_]+(removed|deleted|redacted|empty|blank|null|none|n/a|[\w ]+ omitted"
    r"|removed by \w+)[\]>)*_]+"
    r"|[\[<(*_]*(no (abstract|description|subject|title|text|content|summary|response)"
    r"( (is )?(available|provided|given))?|(abstract|description) (is )?(not |un)available"
    r"|this (message|comment|post) (was|has been) (deleted|removed))\.?[\]>)*_]*"
    r"|#?n/a|n\.a|nan|null|undefined|#(name\?|ref!|value!))\.?$"
)
_LEVEL = "(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL)"
LOG = (
    r"^[|{]*(at (async |new )?[\w$.<>/`\[\]]+ ?\(.*\)|at \S+:\d+|[\w$]+(\.[\w$<>]+){2,}\(.*\)$"
    r"|\.\.\. \d+ (more|common)"
    r"|Tests run: |\S+ +Time elapsed: "
    r"|Caused by: |Exception in thread |([\w$]+\.)+\w*(Exception|Error)(:|$)|\w+(Exception|Error): "
    r'|Traceback \(most|File ".*", line \d|#\d+ +(0x|/)|goroutine \d|(from )?\S+\.[a-z]+:\d+(:| \+0x|$)'
    rf"|\[{_LEVEL} *\]|{_LEVEL}[: ]|npm (ERR!|WARN)|\[?[\d/.-]*[T ]?\d\d:\d\d:\d\d.*\b({_LEVEL}\b|level=)"
    r"|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,]\d|\w{3} +\d+ \d\d:\d\d:\d\d \S+ \S+: |\[ *\d+\.\d{6}\])"
)

# Mail
_WROTE = (
    "wrote|writes|schrieb|a écrit|escribió|napisał|pisze|ha scritto|escreveu|schreef|skrev|kirjoitti|yazdı"
    "|написал|пишет|写道|작성"
)
WROTE = rf"({_WROTE})|\d:\d\d|@"
_REPLY_OPENER = r"(On|Am|Le|El|Op|Il giorno|Em|W dniu|Dnia|Den) (\S+ ){0,2}\d"
REPLY_OPENING = rf"^({_REPLY_OPENER}|In article |\d+[./-]\d+[./-]\d+ ).*[^.!?]$"
_RULED = (
    "original message|ursprüngliche nachricht|message d'origine|mensaje original|messaggio originale"
    "|mensagem original|oorspronkelijk bericht|oryginalna wiadomość|Исходное сообщение|reply above this line"
    "|please type your reply above this line"
)
# What follows one of these is an earlier message, even in a text that has lost its line breaks.
REPLY_HEADER = (
    rf"\b{_REPLY_OPENER}[^!?]*?(\d:\d\d|@|20\d\d)[^!?]*?({_WROTE})[^:]*:|(?i:-+ ?({_RULED}) ?-+)"
    r"|\bFrom: [^:]*@.*? (Sent|Date): .*? Subject:"
)
FORWARDED = (
    r"(?i)^(-+ ?(forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado) ?-+"
    r"|begin forwarded message:)$"
)
_SUBJECT = "Subject|Betreff|Objet|Asunto|Oggetto|Assunto|Onderwerp|Temat|Тема"
_SENT = "Sent|Gesendet|Envoyé|Enviado( el)?|Inviato|Verzonden|Wysłano|Отправлено"
_FIELDS = (
    "From|Von|De|Da|Van|Od|От|To|An|À|A|Para|Aan|Do|Кому|C[cC]|Bcc|Date|Datum|Fecha|Data|Reply-To|Importance"
    r"|Message-I[dD]|In-Reply-To|References|Organization|Newsgroups|Lines|Received|(X|Content|M[iI][mM][eE])-[\w-]+"
)
_LABEL_END = r"( |\xc2\xa0)?:\**"
FIELD = rf"^\**({_FIELDS}|{_SENT}|{_SUBJECT}){_LABEL_END}"
SUBJECT = rf"^\**({_SUBJECT}){_LABEL_END}"
MAIL_FIELD = rf"@|^\**({_SENT}|{_SUBJECT}){_LABEL_END}"  # a form may have From, To and Date too
# What opens a reply's subject, and a comment in Jira's export
PREFIX = r"(?i)^((re|fwd?|aw|wg|sv|rv|odp) ?: *)+|^\d\d/\w{3}/\d+ \d+:\d\d( [ap]m)?;[^;]*;"

GREETING = (
    r"(?i)^(hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|guten tag|sehr geehrter?|lieber?"
    r"|bonjour|hola|estimad[oa]s?|buenos días|ciao|buongiorno|olá|beste|witam|dzień dobry)"
    r"(( [^\s,]+){0,3} ?,|( (team|support|all|there|everyone|sir|madam))[!.:]?)$"
)
SIGN_OFF = (
    r"(?i)^((((with )?(best|kind|kindest|warm|warmest|many)|thanks (and|&)( best)?) )?(regards|wishes)"
    r"|(yours )?(sincerely|faithfully|truly)( yours)?"
    r"|(mit )?(freundlichen?|viele|beste|liebe) gr(ü|ue)(ß|ss)en?"
    r"|(bien )?cordialement|(un )?saludos?( cordiales)?|atentamente|cordiali saluti|atenciosamente"
    r"|met vriendelijke groet(en)?|pozdrawiam|z poważaniem|С уважением)[,.!]?$"
    r"|^((many )?thanks|thank you|cheers|best|all the best),$"
)
DEVICE = (
    r"(?i)^(sent (from|with|via) (my |\w+ ?mail|mail for|outlook)|get outlook for |von meinem .* gesendet"
    r"|envoyé de mon |enviado (desde mi|do meu) |inviato da |wysłane z )[\w ]{0,28}\.?$"
)
LEGAL_NOTICE = (
    r"(?i)^\**(((confidentiality|legal|important|privacy) )?(notice|note|disclaimer)\W+)?"
    r"(the (information|contents?) (contained |transmitted )?(in|of|with) )?"
    r"this (e-?mail|message|communication)[ ,(].{0,120}"
    r"(confidential|privileged|(intended|meant) (only|solely)|sole use)"
)
