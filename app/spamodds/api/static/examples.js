// Model-written messages to try. Their people, firms and numbers are invented.

export const EXAMPLES = {
  "Scam text":
    "URGENT! You have won a £500 gift card. To claim your prize, call 09098790123 or visit " +
    "http://gift-claim.example before it expires tonight. Sorry we missed you earlier. Reply STOP to opt out",
  Chat: "Running a bit late, sorry! Order me the soup and I'll be there in ten. Did you bring my book?",
  Phishing: `From: Account Security <alerts@secure-login4.example>
To: undisclosed-recipients:;
Subject: Your mailbox will be suspended
Content-Type: text/html; charset=utf-8

<p>Dear customer,</p>
<p>We noticed unusual activity on your account. Verify your password within 24 hours,
or your mailbox will be closed.</p>
<p><a href="http://203.0.113.7/verify">https://mail.example.com/security</a></p>
`,
  "Work mail": `From: Priya Nair <priya@example.com>
To: tom@example.com
Subject: Re: Thursday's review
In-Reply-To: <review-1@example.com>

Hi Tom,

I think the second draft works. I fixed the table on page 4 and left two questions
in the margin. Could we go through them before the meeting?

Thanks,
Priya
`,
};
