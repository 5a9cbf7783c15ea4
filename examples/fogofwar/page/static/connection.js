// Keeps a socket to the game open, and says when it is not answering.

const checkMilliseconds = 500, checksUntilWarning = 5, checksUntilRedial = 20, redialMilliseconds = 1000;

// takeSeat returns the name under which this tab keeps its hero. The name is in storage only during a reload, so that a
// duplicate of the tab, which gets a copy of the storage, is a new player.
function takeSeat() {
  const seat = sessionStorage.getItem('seat') ?? crypto.randomUUID();
  sessionStorage.removeItem('seat');
  addEventListener('pagehide', () => sessionStorage.setItem('seat', seat));
  addEventListener('pageshow', () => sessionStorage.removeItem('seat'));
  return seat;
}

// connect returns a function that sends a wish. onTrouble is given a sentence, and the next view means that it is over.
export function connect({onOpen, onView, onTrouble, mayBeSilent}) {
  const url = `ws://${location.host}/play?seat=${takeSeat()}`;
  let socket, silentChecks; // checks are counted, not timed, so that a page that was itself held up blames nobody

  function dial() {
    silentChecks = 0;
    socket = new WebSocket(url);
    socket.onopen = onOpen;
    socket.onmessage = ({data}) => {
      silentChecks = 0;
      onView(JSON.parse(data));
    };
    socket.onclose = ({reason}) => {
      onTrouble(`Disconnected: ${reason || 'the server has stopped'}. Reconnecting…`);
      socket = null;
      setTimeout(dial, redialMilliseconds);
    };
  }

  function check() {
    if (!socket) return;
    silentChecks++;
    if (silentChecks === checksUntilWarning) onTrouble('The server is not answering. Reconnecting…');
    if (silentChecks === checksUntilRedial) {
      socket.onmessage = socket.onclose = null;
      socket.close();
      dial();
    }
  }

  dial();
  if (!mayBeSilent) setInterval(check, checkMilliseconds);
  return wish => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(wish));
}
